description: Uses every kind of result, from one uniform draw
min_samples: 1024
params:
  lambda: {type: float64, default: 1}
  rate: {type: float32, default: 0.01, description: Share of the samples that emit}
  burst: {type: int32, default: 1, description: Events of each such sample}
  spin: {type: int32, default: 0, description: Further draws that only take time}
  table: {type: "int32[]", default: [1, 2]}
outputs:
  u: {type: float32, range: [0, 1], histogram: {min: 0.25, max: 0.75, bins: 4}}
  centred: {type: float64, histogram: {min: -1, max: 1, bins: 2, weight: u}}
  low: bool
  pair: {type: int32, shape: [2]}
event: {value: float32, ordinal: int32}
tallies:
  grid: {shape: [4, 2]}
derived:
  ratio: lambda * centred / u
