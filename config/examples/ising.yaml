# The Binder cumulants of different sizes cross near the critical temperature, 2.269.
model: ising
params: {warm_up: 200, sweeps: 200}
sweep:
  temperature: {start: 2, stop: 2.6, num: 7}
  size: [8, 16]
stop: {outputs: [binder], atol: 0.012, min_samples: 64}
