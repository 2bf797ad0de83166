# Percolation with NetworkX. It runs in CPython, and needs `pip install networkx`.
model: config/examples/cpython/network.py
params: {nodes: 20}
sweep:
  p: [0.1, 0.15, 0.2, 0.25]
stop: {atol: 0.02}
