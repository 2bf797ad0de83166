description: AR(1) chains with the variance 1, and every kind of output
form: chain
params:
  memory: {type: float64, default: 0.8}
  start: {type: float64, default: 10}
  spin: {type: int32, default: 0, description: Slows a step down}
  fails_at: {type: int64, default: -1, description: A step of chain 5}
outputs:
  x: {type: float64, histogram: {min: -4, max: 4, bins: 80}}
  square: float32
  high: bool
  recent: {type: float32, shape: [10]}
tallies:
  side: {shape: [2]}
derived:
  variance: square - x ** 2
