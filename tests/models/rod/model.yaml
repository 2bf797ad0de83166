description: A team's chain of independent AR(1) cells with the variance 1
form: chain
by: team
params:
  cells: {type: int32, default: 100, static: true}
  fails_at: {type: int64, default: -1, description: A step of chain 5}
outputs:
  square: float64
  ends: {type: float32, shape: [2]}
