description: Every kind of quantity that a stop rule can watch
params:
  law: {type: int32, default: 0, description: "Of x: normal, lognormal, mostly zero, or constant"}
  chance: {type: float64, default: 0.5, description: Of a hit}
  offset: {type: float64, default: 0}
  scale: {type: float64, default: 1}
  step: {type: float64, default: 0.01, description: From x to near}
  jump: {type: float64, default: 0, description: Of near at a hit}
  level: {type: float64, default: 0.9}
  memory: {type: float64, default: 0, description: Of a chain}
  start: {type: float64, default: 0, description: Of a chain}
outputs:
  z: float64
  x: float64
  near: float64
  hit: bool
  share: {type: float64, range: [0, 1]}
  rare: float64
  count: int32
  weight: float64
  pair: {type: float32, shape: [2]}
  path: {type: float64, shape: [3]}
  reached: {type: bool, shape: [2]}
event: {z: float64}
derived:
  ratio: share / hit
  inverse: 1 / x
  square: x ** 2
  root: sqrt(abs(x)) * exp(z)
  gap: near - x
  log_gap: log(near) - log(x)
