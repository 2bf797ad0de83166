# A study of an estimator with SciPy, in which some fits fail. failures.parquet counts them.
model: config/examples/cpython/fits.py
on_error: skip
sweep:
  n: [5, 10, 20]
stop: {atol: 0.05}
