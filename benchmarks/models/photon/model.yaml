description: The photon workload; lengths are in mean free paths
form: step
params: # compiled in, as they are in the peers
  depth: {type: float32, default: 20, static: true}
  albedo: {type: float32, default: 0.99, static: true}
  g: {type: float32, default: 0.75, static: true}
outputs:
  reflectance: bool
