# An effect of half a standard deviation needs groups of 64 for a power of 80%. Needs SciPy.
model: config/examples/python/t_test.py
sweep:
  effect: {start: 0, stop: 1, num: 5}
  n: [16, 64]
stop: {atol: 0.003}
