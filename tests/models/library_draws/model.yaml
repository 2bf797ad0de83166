description: One draw from a chosen law of the library
params:
  law:
    choices: [lognormal, beta, chisquare, standard_t, weibull, log_gamma, binomial, geometric, integers, shuffle, permutation]
  a: {type: float64, default: 1}
  b: {type: float64, default: 1}
  single: {type: bool, default: false}
event: {value: float64, count: int64}
