description: A pencil beam through a slab that scatters and absorbs
form: step
params:
  mu_a: {type: float32, default: 10, min: 0, description: Absorption coefficient}
  mu_s: {type: float32, default: 90, min: 0, description: Scattering coefficient}
  g: {type: float32, default: 0.75, min: -0.999, max: 0.999, description: Henyey-Greenstein anisotropy}
  thickness: {type: float32, default: 0.02, min: 0}
  refractive_index: {type: float32, default: 1, min: 1, description: Relative to the surroundings}
  depth_bins: {type: int32, default: 0, min: 0, static: true, description: Zero for no absorption tally}
  radius_bins: {type: int32, default: 1, min: 1, description: The last takes all beyond it too}
  radius_step: {type: float32, default: 0.001, min: 1e-30}
outputs:
  reflectance: {type: bool, description: Includes the specular part}
  transmittance: {type: bool, description: Includes unscattered light}
tallies:
  absorption: {shape: [depth_bins, radius_bins], resolution: 1}
