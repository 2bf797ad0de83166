description: Reaches into the engine, for known answers
params:
  test: {choices: [philox, sfc32, extremes, modular, normal_at]}
  input: {type: "uint64[]", default: []}
event: {word: uint64, value: float64}
