# A (3, 4)-regular code of 16 bits, whose parity matrix `prepare` reads from a file.
model: config/examples/python/ldpc.py
params: {matrix: config/examples/python/ldpc_parity.txt}
sweep:
  flip: [0.02, 0.04, 0.08, 0.16]
stop: {outputs: [block_error], rtol: 0.05}
