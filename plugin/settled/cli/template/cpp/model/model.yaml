# yaml-language-server: $schema=../schemas/model.json
description: Chance that a random walk reaches a barrier within unit time
params:
  barrier: {type: float32, default: 1, min: 0}
  steps: {type: int32, default: 100, min: 1}
outputs:
  reached: bool
