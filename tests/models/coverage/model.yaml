description: The laws of the coverage study
params:
  law: {choices: [normal, exponential, lognormal, pareto, bernoulli, ratio], static: true}
  p: {type: float64, default: 0}
outputs:
  x: float64
  flag: bool
derived:
  ratio: x / flag
