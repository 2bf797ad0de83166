# Outbreaks die out early or take off: the curve of the infected, and the final size's two modes.
model: epidemic
params: {population: 200, initial: 2, duration: 15}
sweep:
  r0: [1.5, 2, 3]
stop:
  outputs:
    infected: {atol: 1e-3}
    size_if_major: {rtol: 2e-3}
