description: Share of the unit square that lies inside a circle
params:
  radius: {type: float32, default: 1, min: 0}
outputs:
  hit: bool
derived:
  pi: 4 * hit
