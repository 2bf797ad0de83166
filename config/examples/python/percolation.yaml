# Bond percolation, with a team of threads for each lattice. Every curve passes through (1/2, 1/2).
model: config/examples/python/percolation.py
sweep:
  p: {start: 0.4, stop: 0.6, num: 5}
  n: [8, 16]
stop: {atol: 0.02}
