# The area of a circle's quarter inside the unit square. At radius 1, the row `pi` estimates pi.
model: pi
sweep:
  radius: {start: 0.2, stop: 1.4, num: 7}
stop: {outputs: [pi], rtol: 1e-3}
