description: The call of asian_option, with its path drawn by the bridge
params:
  spot: {type: float32, default: 100}
  strike: {type: float32, default: 100}
  rate: {type: float32, default: 0.05}
  volatility: {type: float32, default: 0.2}
  steps: {type: int32, default: 64, static: true}
outputs:
  price: float32
