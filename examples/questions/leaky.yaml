# One operator that does not map, between two that do.
format_version: 1
input: 1x96x96x3
layers:
  - {op: conv, filters: 32, kernel: 3}
  - {op: leaky_relu, name: leaky}
  - {op: conv, filters: 64, kernel: 3, stride: 2}
