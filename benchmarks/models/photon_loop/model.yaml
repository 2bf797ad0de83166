description: The photon workload as one plain loop, in which a lane waits for its warp
params:
  depth: {type: float32, default: 20}
  albedo: {type: float32, default: 0.99}
  g: {type: float32, default: 0.75}
outputs:
  reflectance: bool
