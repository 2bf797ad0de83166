description: A search with few hits, which it counts whether or not it emits them
params:
  test: {choices: [hash, fermat], static: true, description: About 30 instructions a candidate or 1000}
  emits: {type: bool, static: true}
outputs:
  hit: bool
event: {word: uint64}
