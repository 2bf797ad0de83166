# The digests of numerics version 2, under the same rule as golden.yaml. An entry without a config
# has that of its namesake there.
pi:
  digest: 05ca77e009a02ed6ba439357f5bb0c3a0b2c9660557568866fc72ecd89961ffd
asian_option:
  digest: ea1c887688ae160706ee965897c7bdc70ef52034e7ad63a105de540997a68fad
bit_errors:
  digest: f1b5db227575880a01c27988dff788647f82c9f78a235cb27a61763dc71b959c
pseudoprimes:
  digest: e708bb2fe6312bf28bc9820228f6c36af8e5b94cc6136cc18ca1956c1399c45e
photon_slab:
  digest: bf08d35fddcefe9dc7db487721246e397eac9a61627bd307003b58d98a58456e
ising:
  digest: a5f6fbee194a1af90e55839448f0a4826661a8b6024214a51593436d9f9ccc92
first_passage:
  digest: aa7395c1a00f4a125aa514900ba137cf90045e073fdd9ba18c50fcf7c8e483cd
epidemic:
  digest: 189f1d741d28af6e4881f98005e12fc463aa9d7d5ba2bfa2d7c50da483f30bab
laws:
  digest: be7ed6c0dccae918121c37cd0d1219ca770f35aa9e67bd6d220a4ffe8102b02f
  config:
    model: laws
    params: {weights: [1, 0, 2.5], keep: 100}
    sweep: {law: [normal64, exponential64, gamma, gamma64, poisson, choice], a: [0.4, 12.5, 300]}
    stop: {max_samples: 20000}
ledger:
  digest: 1e51284f5b553b8aebbb4bcfd2c6d8ce58dd2f74bab626876845ad4c48f896ba
deposit:
  digest: 3f2ce90f5926840acfc71f3c17f344a065cc5ef4b5be93c22ab41c46a91d368a
collatz:
  digest: 922d9cd2d950b1d40d2807c329556f0e54c5d7199183c789f855ca03b964577d
median:
  digest: d3ecfa4117858c9b0f173df470e147579529965842182a162c9cbcda83974d00
clusters:
  digest: 82b1592242897a45bfecbe6aad43377e4e7f09db7d4f08d935796348fb6848aa
bernoulli:
  digest: 0a62fff64b7cef38596ca7bc0a18ac4817d3e5fcb7032f05650f4727c0becd07
  config:
    model: laws
    params: {law: bernoulli, a: 0.3}
    common_random_numbers: true
    stop: {max_samples: 300001}
wide:
  digest: 6f2b31e47fbb71ca281affc5891085cc46de9e2d0b12036621d21764198b8469
  config: {model: wide, params: {jitter: 1}, sweep: {n: [2, 35]}, stop: {max_samples: 300_001}}
wide_step:
  digest: 182d4d28bbb5f36aaf92a323d00ec39ea6b5f3fa8a1a42d841b1fccf587450aa
  config: {model: wide_step, params: {jitter: 1}, stop: {max_samples: 300_001}}
wide_team:
  digest: 4451512632269467d0a1aa87e5e12b0cf7f9fc7ed8dbea530fe3b162af426186
  config: {model: wide_team, params: {jitter: 1, n: 341}, stop: {max_samples: 200}}
python_passage:
  config: {model: "in_python.py:passage", sweep: {barrier: [1, 2]}, stop: {max_samples: 1200001}}
  digest: 789cf5c0bd9b6b99670cedcbbdbe65a0a9c2634fe23058bdffeff7fba2e8dede
python_growth:
  config: {model: "in_python.py:growth", stop: {max_samples: 1200001}}
  digest: b719d389fc489b121a88e662e650ae688ab9d83651197abd9865631be554720f
python_scattering:
  config: {model: "in_python.py:scattering", seeds: 2, stop: {max_samples: 1200001}}
  digest: 1d46ef606536d427f25ddd4b4d8ff9037969a263e25491e9a153b1f340910bf4
python_lattice:
  config: {model: "in_python.py:lattice", stop: {max_samples: 20001}}
  digest: ede1ceb3c1e5fcf94e15059bb3db1ade06bcaafc1afcfdfde3c4969362034a41
python_relaxation:
  config: {model: "in_python.py:relaxation", stop: {max_samples: 200, min_samples: 64}}
  digest: 6d98cf7d0ceb0fa9716790e47a8df2ba03840aa7b31f168ab0cfd60e78b02ca3
variants:
  config:
    model: asian_option
    params: {steps: 4}
    variants: {up: {spot: spot + 1}, put: {kind: put}}
    derived: {delta: up.price - price, gap: "quantile(price, 0.9) - quantile(put.price, 0.9)"}
    stop: {outputs: [delta, gap], rtol: 0.02}
  digest: c4e7380d997789f7c12d6ccaef20b19297c24298f3f5bc300ed8f813c3496e17
stepped_variants:
  config: {model: photon_slab, variants: {thick: {thickness: 0.05}}, stop: {max_samples: 300001}}
  digest: ccf185c6d83aff72fc3338c9dcc61d47f410d1cae452844a0e15e786407a4eac
team_variants:
  config:
    model: "in_python.py:relaxation"
    variants: {other: {n: 40}}
    derived: {q: "quantile(total, 0.6)"}
    stop: {max_samples: 200, min_samples: 64}
  digest: 8fdfb9f4de960b1b1957578ebe95caf47c04b8401e01b6744ec47c0e038d0d5d
tails:
  config:
    model: risk
    params: {shift: 1, level: 0.99}
    derived: {es: "tail_mean(x, level, weight=w)", count_var: "quantile(count, level)"}
    stop: {outputs: [es, count_var], rtol: 0.005}
  digest: 2fb860c50bedb3793395278b627ba10ada0f04c780a6fcadc935950ffbd275df
solve:
  config:
    model: bit_errors
    seeds: 2
    solve: {for: ebn0_db, between: [0, 14], output: error, equals: 1e-2, tolerance: 0.1}
  digest: 83d5ca61bb1a62f7665e45f19a88b25ece45348a1b13f2b5812aec1c2f61f7a8
hits:
  config: {model: bit_errors, sweep: {ebn0_db: [4, 8]}, stop: {hits: {error: 100}, min_samples: 32}}
  digest: 017b6f0a028765cda2fe6939af80433b5a6eb431e777df15daf22b8764017d8e
sobol:
  digest: 396b5eab43d45c2a58cd7b3c67e07af3effe4aac2a91cdf7870ae562c1a042b0
chain:
  digest: 4439abd140be021cd186945ab91c7cf353153c9a601d4c35ca3d0231cd89e444
stepped_sobol:
  config:
    model: photon_slab
    sampler: sobol
    variants: {thick: {thickness: 0.05}}
    stop: {max_samples: 524288}
  digest: 6a1ef2bbb6f0ec6a173941194575a2a30a4f87ec951c45e8ae96f034da76ec13
python_sobol:
  config: {model: "in_python.py:bridged", sampler: sobol, stop: {max_samples: 2097152}}
  digest: 576bda6d83e535feb62af87c51ecc5e22f36b0dd863de09546bb9c9541b605c1
controls:
  config:
    model: "in_python.py:bridged"
    controls: {top: {end: 0, area: 1.32715325}}
    stop: {outputs: [top.controlled], atol: 1e-3}
  digest: 61e7ade43f2632c02106d4783fda2c2e1116c86188373433d2fecc1e9bd7859c
team_chain:
  config: {model: rod, chains: 16, seeds: 2, stop: {outputs: [square], atol: 2e-3, min_length: 64}}
  digest: 9e675044876bf00085beede56035b03a7ee62fdd8c43e383aca07786c4e05e6c
ising_chain:
  config:
    model: ising_chain
    sweep: {temperature: [2, 3]}
    stop: {outputs: [binder], atol: 0.05, min_length: 64}
  digest: 5dc586ceb1dbff7b7a4d83e15bdb6f291165aeaaba23d4479ff10bf61818acb9
python_chain:
  config: {model: "in_python.py:queueing", chains: 16, seeds: 2, stop: {rtol: 0.02}}
  digest: 576b29cadb1978204902243390fa5dce290e921a84b2d8aae2d95aa9b0eabebf
python_team_chain:
  config: {model: "in_python.py:diffusing", stop: {max_samples: 16384}}
  digest: 796c3db835c044f7725c9c7ff9a61646e0eaac330a2bc7898b8f2b77d4110bea
python_call_centre:
  config:
    model: ../../config/examples/python/call_centre.py:call_centre
    params: {agents: 8}
    stop: {max_samples: 1024}
  digest: bc57b954f38dd1853327ca69ea7458f2f1b2426429d32e317a6e54e81181cef8
python_agents:
  config:
    model: ../../config/examples/python/agents.py:outbreak
    params: {chance: 0.12}
    stop: {max_samples: 2048}
  digest: 5d07b1961c600886166ad67ebf0e452d9285e3ecfe9f76bed8a16997b4718836
python_branching:
  config:
    model: ../../config/examples/python/branching.py:branching
    params: {children: 1.4}
    stop: {max_samples: 8192}
  digest: 9f26091f1d6f7dd957ac6ef7904399096a66f450b59314d9817ea94faf34f869
