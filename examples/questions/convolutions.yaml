# Fully convolutional.
format_version: 1
input: 1x224x224x3
layers:
  - {op: conv, name: first, filters: 32, kernel: 3}
  - {op: conv, name: second, filters: 32, kernel: 3}
  - {op: conv, filters: 4, kernel: 3, stride: 2}
