description: One normal draw
params:
  mean: {type: float32, default: 0}
outputs:
  x: float32
