# The waterfall curve of BPSK. The last points see no error under this cap, and become bounds;
# on a GPU, raise the cap to 1e13.
model: bit_errors
sweep:
  ebn0_db: {start: 0, stop: 14, num: 15}
stop: {rtol: 0.05, max_samples: 3e7}
