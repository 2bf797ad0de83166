description: A lognormal from a shifted law, what follows from it, and a Poisson count
params:
  scale: {type: float64, default: 1}
  shift: {type: float32, default: 0}
  tries: {type: int32, default: 1}
  repeat: {type: int32, default: 0, description: Gives each run its own stream}
outputs:
  x: float32
  w: {type: float32, description: The likelihood ratio}
  call: float64
  above: bool
  any: {type: bool, description: "One of the tries succeeds, each with a chance of 5%"}
  count: int32
