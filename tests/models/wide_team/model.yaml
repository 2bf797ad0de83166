description: Array outputs that can be recounted
form: team
params:
  n: {type: int32, default: 35, static: true}
  jitter: {type: float32, default: 0, description: Makes the order of the sums show}
  bad: {type: uint64, default: 1e18, description: The first sample with a fault}
  nan: {type: bool, default: false}
outputs:
  real: {type: float32, shape: [n], range: [0, 1e6]}
  whole: {type: int64, shape: [n]}
  odd: {type: bool, shape: [n]}
  plain: int32
