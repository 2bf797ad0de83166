description: An AR(1) chain with the mean 0 and the variance 1, seen through noise
form: chain
params:
  time: {type: float64, default: 10, min: 1, description: The integrated autocorrelation time}
  start: {type: float64, default: 10}
  noise: {type: float64, default: 0, description: Its standard deviation}
outputs:
  x: float64
