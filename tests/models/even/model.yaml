description: Every kind of draw, output and effect, for Sobol points
params:
  steps: {type: int32, default: 5, min: 1, max: 40}
  scale: {type: float64, default: 1}
outputs:
  u: {type: float32, histogram: {min: 0, max: 1, bins: 5}}
  inside: bool
  z: float64
  count: int32
  gamma: float32
  path: {type: float32, shape: [12]}
  end: float64
event: {u: float32}
tallies:
  square: {shape: [4]}
derived:
  ratio: u / count
