description: Applies a math function to each pair of inputs, in both precisions
params:
  function:
    choices: [exp, exp2, expm1, log, log2, log10, log1p, pow, hypot, sin, cos, tan, sinpi, cospi, asin, acos, atan, atan2, sinh, cosh, tanh, erf, erfc]
  x: "float64[]"
  y: "float64[]"
event: {single: float32, wide: float64, spellings_agree: bool}
