description: The photon workload; lengths are in mean free paths
form: step
params:
  depth: {type: float32, default: 20}
  albedo: {type: float32, default: 0.99}
  g: {type: float32, default: 0.75}
outputs:
  reflectance: bool
