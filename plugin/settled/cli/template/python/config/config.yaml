# yaml-language-server: $schema=../schemas/config.json
model: model.py
sweep:
  barrier: {start: 0.5, stop: 2, num: 4}
  steps: [10, 100]
seeds: 2
stop:
  atol: 0.01
