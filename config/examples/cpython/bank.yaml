# A SimPy queue. It runs in CPython, and needs `pip install simpy`.
model: config/examples/cpython/bank.py:bank
sweep:
  rate: [1.0, 1.5, 1.9]
stop: {rtol: 0.05}
