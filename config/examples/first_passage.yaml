# How the crossing time grows with the spread of the weights.
model: first_passage
params: {size: 96}
sweep:
  max_weight: [2, 4, 8, 16, 32, 64]
stop: {outputs: [time], rtol: 0.01}
