# The energy through the critical temperature, 2.269. The chains run longer where they are slower.
model: ising_chain
sweep:
  temperature: {start: 2, stop: 2.6, num: 7}
  size: [8, 16]
stop: {outputs: [energy], atol: 0.003}
