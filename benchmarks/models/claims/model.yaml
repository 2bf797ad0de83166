description: A Poisson number of gamma claims
params:
  rate: {type: float64, default: 5}
  shape: {type: float32, default: 2.5}
outputs: {total: float64}
