description: Functions of a few draws, whose means are known
params:
  integrand: {choices: [ishigami, quarter_circle, event, lognormal, call], static: true}
  sigma: {type: float64, default: 1.5}
outputs:
  x: float64
  control: float64
