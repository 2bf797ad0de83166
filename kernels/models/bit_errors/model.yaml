description: Bit error rate of BPSK in Gaussian noise
params:
  ebn0_db: {type: float32, default: 4, description: "Energy per bit over noise density, in dB"}
outputs:
  error: bool
