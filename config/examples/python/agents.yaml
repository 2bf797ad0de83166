# A case has 16 contacts on average, so outbreaks can be large above a chance of 1/16.
model: config/examples/python/agents.py
sweep:
  chance: [0.04, 0.08, 0.12, 0.16]
stop: {outputs: [size], rtol: 0.02}
