description: Arithmetic Asian option under geometric Brownian motion
params:
  spot: {type: float32, default: 100, min: 0}
  strike: {type: float32, default: 100, min: 0}
  rate: {type: float32, default: 0.05, description: Risk-free and continuously compounded}
  volatility: {type: float32, default: 0.2, min: 0}
  maturity: {type: float32, default: 1, min: 0, description: In years}
  steps: {type: int32, default: 64, min: 1, description: Evenly spaced fixings; the spot is not one}
  kind: {choices: [call, put], default: call}
outputs:
  price: {type: float32, description: Discounted payoff}
