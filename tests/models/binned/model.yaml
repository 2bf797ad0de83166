description: Puts given values and weights into histograms of each kind
params:
  values: "float64[]"
  weights: "float64[]"
outputs:
  weight: float64
  narrow_weight: float32
  linear: {type: float32, histogram: {min: -1, max: 7, bins: 80, weight: narrow_weight}}
  wide_linear: {type: float64, histogram: {min: 0.1, max: 2.2, bins: 21, weight: weight}}
  logarithmic: {type: float32, histogram: {min: 0.01, max: 100, bins: 100, spacing: log}}
  fine: {type: float64, histogram: {min: 1e-20, max: 1e20, bins: 12000, spacing: log, weight: weight}}
