# The exact posterior is a gamma law, with the shape `shape` + 41 and the rate `prior_rate` + 8.
model: config/examples/python/posterior.py
sweep:
  shape: [1, 2, 5, 10, 20]
derived:
  low: quantile(rate, 0.025)
  high: quantile(rate, 0.975)
stop: {outputs: [rate], rtol: 1e-3}
