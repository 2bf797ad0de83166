description: Derived quantities, weights and tallies where simple intervals fail
params:
  repeat: {type: int32, description: Only gives each point its own streams}
  mu: {type: float64, default: 1}
  shift: {type: float64, default: 0, description: Of the law that is drawn from}
  rate: {type: float64, default: 0.5, description: Of hits in the tally}
outputs:
  x: float64
  y: float64
  heavy: float64
  weight: float64
  z: {type: float64, histogram: {min: -4, max: 8, bins: 120, weight: weight, quantiles: [0.5, 0.999]}}
tallies:
  hits: {shape: [1]}
derived:
  square: x ** 2
  size: abs(x)
  ratio: y / x
  logarithm: log(abs(x))
  growth: exp(200 * x)
  twice: 2 * heavy
