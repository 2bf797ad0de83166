# The tail of the loss on 30 loans in three sectors, and the mean loss in that tail. Needs SciPy.
model: config/examples/python/credit.py
params: {portfolio: config/examples/python/credit_portfolio.csv}
sweep:
  level: [30, 45, 60]
  correlation: [0.3, 0.7]
stop: {outputs: [exceeds, shortfall], rtol: 0.05}
