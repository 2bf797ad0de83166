description: Steps of the Collatz map down to one; from zero it never gets there
form: step
max_steps: 1000
outputs:
  steps: int32
event: {peak: uint64}
tallies:
  parity: {shape: [2], resolution: 1}
