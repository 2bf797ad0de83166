description: Counts a law's draws between given edges
params:
  law: {choices: [normal64, second_normal64, pair_product, exponential64, gamma, gamma64, poisson, bernoulli, bernoulli32, choice]}
  a: {type: float64, default: 1}
  edges: "float64[]"
  weights: {type: "float32[]", default: [1]}
tallies:
  counts: {shape: [64], resolution: 1}
