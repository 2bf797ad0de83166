description: Labels the clusters of site percolation, a row to a task
form: queue
min_samples: 8
max_updates: 300
params:
  side: {type: int64, default: 24, static: true}
  occupied: {type: float32, default: 0.6}
  mischief: {choices: [none, restless, stray], default: none}
outputs:
  clusters: int32
event: {count: int32}
