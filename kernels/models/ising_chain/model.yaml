description: The periodic square Ising lattice as long Metropolis chains, with no warm-up to choose
form: chain
by: team
params:
  size: {type: int32, default: 16, min: 2, max: 4096, static: true, description: Even}
  temperature: {type: float64, default: 2, min: 1e-3, description: In units of the coupling}
outputs:
  energy: {type: float64, description: Per site}
  magnetisation: {type: float64, description: Absolute value per site}
  m2: float64
  m4: float64
derived:
  binder: 1 - m4 / (3 * m2 ** 2)
