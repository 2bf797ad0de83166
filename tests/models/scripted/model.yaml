description: Draws from given words, four for each sample, to reach far into the tails
params:
  words: "uint32[]"
  spare: {type: uint32, default: 0}
  a: "float64[]"
event: {first: float64, second: float64, few: int64, wide: bool, narrow: bool}
