description: Shortest time from corner to corner of a lattice of random integer weights
form: queue
min_samples: 32
params:
  size: {type: int32, default: 128, min: 1, max: 16384, static: true}
  max_weight: {type: int32, default: 9, min: 1, max: 255, description: Entering a site takes from 1 to this}
outputs:
  time: {type: int64, description: To the far corner}
  total_time: {type: int64, description: Summed over all sites}
