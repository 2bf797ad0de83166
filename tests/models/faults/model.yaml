description: Goes wrong in a chosen way, in every thousandth sample from `first` on
params:
  fault: {choices: [none, nan, infinity, huge, range, fail, index, negative_index, weight, tiny_weight, draw, crash, endless]}
  first: {type: uint64, default: 5000}
outputs:
  x: float64
  bounded: {type: float32, range: [0, 0.1]}
tallies:
  bins: {shape: [3]}
