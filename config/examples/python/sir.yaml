# Above an r0 of 1, an outbreak either dies out early or reaches much of the population.
model: config/examples/python/sir.py
sweep:
  r0: {start: 0.5, stop: 3, num: 6}
stop: {outputs: [size], rtol: 0.01}
