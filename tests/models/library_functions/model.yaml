description: Applies a function of the library to each row of arguments, in both precisions
params:
  function:
    choices: [lgamma, tgamma, cbrt, asinh, acosh, atanh, ndtr, ndtri, gammainc, gammaincc, betainc, stdtr, stdtrit]
  bits: {type: "uint64[]", description: "Three doubles a row, as a parameter cannot hold a NaN"}
event: {single: float32, wide: float64}
