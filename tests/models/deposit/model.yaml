description: Adds a weight to a random bin
params:
  rows: {type: int64, default: 1}
  columns: {type: int64, default: 1}
  weight: {type: float64, default: 0.1}
tallies:
  dose: {shape: [rows, columns]}
