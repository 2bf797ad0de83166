# Calls and puts against the strike. Shared random numbers make the curves smooth, if all
# points stop at one count. `min_samples` is high enough for that.
model: asian_option
sweep:
  strike: {start: 85, stop: 115, num: 7}
  volatility: [0.15, 0.3]
  kind: [call, put]
common_random_numbers: true
stop: {atol: 0.06, min_samples: 300_000}
