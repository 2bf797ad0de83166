# An Asian call over three strikes and four volatilities. config/README.md lists every key.
model: asian_option
params: {rate: 0.05}
sweep:
  volatility: {start: 0.1, stop: 0.4, num: 4}
  strike: [90, 100, 110]
seeds: 2
stop:
  outputs: [price]
  rtol: 5e-3
