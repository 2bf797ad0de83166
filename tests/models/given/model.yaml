description: Its output is read from an array, so its sums are known
strand: 1
params:
  values: "float64[]"
outputs:
  x: float64
