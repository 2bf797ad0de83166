description: One draw from a chosen law
params:
  law:
    choices: [uniform, uniform64, normal, normal64, exponential, exponential64, below, below64, bernoulli, gamma, gamma64, poisson, choice, lognormal, pareto]
  a: {type: float64, default: 1}
  offset: {type: float64, default: 0}
  scale: {type: float64, default: 1}
  weights: {type: "float64[]", default: [1]}
  keep: {type: uint64, default: 0, description: Samples to emit}
outputs:
  x: float64
  flag: bool
event: {value: float64}
