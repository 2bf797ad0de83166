# Sobol points and a Brownian bridge. Independent samples would need thousands of times as many.
model: config/examples/python/asian.py
sampler: sobol
sweep:
  strike: [90, 95, 100, 105, 110]
stop: {atol: 1e-3}
