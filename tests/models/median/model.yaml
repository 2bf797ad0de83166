description: Sorts uniform draws by rank, in parallel
form: team
min_samples: 64
params:
  n: {type: int32, default: 301, static: true}
  padding: {type: int64, default: 1, static: true, description: Bytes that only make the workspace larger}
  bad_element: {type: int32, default: -1}
outputs:
  median: float32
  total: float32
  width: float32
  leftover: int32
event: {value: float32}
tallies:
  halves: {shape: [2], resolution: 1}
