# yaml-language-server: $schema=../schemas/config.json
model: model
sweep:
  barrier: {start: 0.5, stop: 3, num: 6}
  steps: [10, 100]
seeds: 2
stop:
  rtol: 0.02
