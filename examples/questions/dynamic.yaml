# How many indices WHERE finds depends on the data.
format_version: 1
input: 1x16x16x3
layers:
  - {op: conv, filters: 8, kernel: 3}
  - {op: greater, constant: 1}
  - {op: where, name: found}
