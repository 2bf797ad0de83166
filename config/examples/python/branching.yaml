# With up to one child on average, every family dies out in the end.
model: config/examples/python/branching.py
sweep:
  children: [0.8, 1.0, 1.2, 1.4]
stop: {outputs: [size, extinct], rtol: 0.01}
