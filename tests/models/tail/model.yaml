description: The far tail of a normal, by importance sampling, and a ratio of correlated means
params:
  shift: {type: float64, default: 5}
outputs:
  x: {type: float64, histogram: {min: 4, max: 7, bins: 300, weight: weight, quantiles: [0.9999999]}}
  weight: float64
  size: {type: float64, histogram: {min: 0.1, max: 10, bins: 200, spacing: log, quantiles: [0.1, 0.5, 0.999]}}
  above: bool
  excess: float64
derived:
  mean_excess: excess / above
