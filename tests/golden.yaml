# The digests of numerics version 1, for every backend. One that changes means that stored results
# no longer reproduce: find out why, and do not edit it.
pi:
  digest: 05ca77e009a02ed6ba439357f5bb0c3a0b2c9660557568866fc72ecd89961ffd
  config: {model: pi, sweep: {radius: [0.5, 1]}, seeds: 2, stop: {outputs: [pi], rtol: 7e-4}}
asian_option:
  digest: ea1c887688ae160706ee965897c7bdc70ef52034e7ad63a105de540997a68fad
  config: {model: asian_option, sweep: {kind: [call, put]}, stop: {rtol: 8e-3}}
bit_errors:
  digest: f1b5db227575880a01c27988dff788647f82c9f78a235cb27a61763dc71b959c
  config: {model: bit_errors, sweep: {ebn0_db: [0, 8]}, stop: {rtol: 0.01, max_samples: 20_000_003}}
pseudoprimes:
  digest: e708bb2fe6312bf28bc9820228f6c36af8e5b94cc6136cc18ca1956c1399c45e
  config: {model: pseudoprimes, range: {start: 3, stop: 300_000}, execution: {parts: 3}}
photon_slab:
  digest: bf08d35fddcefe9dc7db487721246e397eac9a61627bd307003b58d98a58456e
  config:
    model: photon_slab
    points: [{refractive_index: 1, depth_bins: 0}, {refractive_index: 1.4, depth_bins: 5}]
    params: {radius_bins: 6}
    stop: {max_samples: 300_001}
ising:
  digest: 41d5b7dfec36f7a2d02c027e1a147a6af41994a9da90a7a0fdd7bd66f5783232
  config: {model: ising, params: {warm_up: 10, sweeps: 10}, stop: {min_samples: 32, outputs: [binder], rtol: 2e-3}}
first_passage:
  digest: 38dbd489068b2d2b8a5a41e2fd74e93894cdd4212719dd443c003c8b9f8ec33a
  config: {model: first_passage, params: {size: 70}, stop: {max_samples: 6}}
epidemic:
  digest: 8775f7d281b46572034af2fa3823b4c6267b4c81db570bfbd07bc7ae62e563dc
  config: {model: epidemic, stop: {min_samples: 2048, outputs: [infected], atol: 3e-3}}
laws:
  digest: cc49ec660f7615789cfe307870dbdb3df7628a0da030e2ea99e92cd4875394c8
  config:
    model: laws
    params: {a: 12.5, weights: [1, 0, 2.5], keep: 100}
    sweep: {law: [uniform, uniform64, normal, normal64, exponential, exponential64, gamma, gamma64, poisson, choice, below, pareto]}
    stop: {max_samples: 50_000}
ledger:
  digest: 1e51284f5b553b8aebbb4bcfd2c6d8ce58dd2f74bab626876845ad4c48f896ba
  config: {model: ledger, seeds: [3, 9], stop: {outputs: [ratio], rtol: 2e-3}}
deposit:
  digest: 3f2ce90f5926840acfc71f3c17f344a065cc5ef4b5be93c22ab41c46a91d368a
  config: {model: deposit, params: {rows: 3}, sweep: {columns: [5, 30_000]}, stop: {max_samples: 100_000}}
collatz:
  digest: 922d9cd2d950b1d40d2807c329556f0e54c5d7199183c789f855ca03b964577d
  config: {model: collatz, range: {start: 1, stop: 400_000}}
median:
  digest: c3a0342e8af722b4b69fd065ca26dd9f80d9a6161bde65d93a991ebbf4f01abc
  config: {model: median, sweep: {padding: [1, 300_000]}, stop: {max_samples: 70}}
clusters:
  digest: 29997c8bbac66d0d7d41f9e3b321cfb7e05dc4c0fc3c9bd9f11f016b6c4d6812
  config: {model: clusters, stop: {max_samples: 12}}
sobol:
  config: {model: even, sampler: sobol, seeds: 2, stop: {outputs: [inside, ratio], atol: 1e-4}}
  digest: c4a1fae813e76d34a42accf990c2e7478598cb5973d74fd100b7380347b4433b
chain:
  config:
    model: walkers
    chains: 64
    derived: {top: "quantile(x, 0.9)"}
    stop: {outputs: [variance, top], atol: 0.03}
  digest: 4439abd140be021cd186945ab91c7cf353153c9a601d4c35ca3d0231cd89e444
