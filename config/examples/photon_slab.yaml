# Where a beam is absorbed in three tissue-like slabs; lengths in cm.
model: photon_slab
params: {thickness: 0.1, refractive_index: 1.4, depth_bins: 40, radius_bins: 40, radius_step: 0.004}
points:
  - {label: pale, mu_a: 1, mu_s: 100, g: 0.9}
  - {label: dark, mu_a: 10, mu_s: 100, g: 0.9}
  - {label: turbid, mu_a: 1, mu_s: 300, g: 0.8}
seeds: 2
stop: {per: point, rtol: 0.005}
