# A stack of 1-D convolutions into a dense layer.
format_version: 1
input: 1x1x200x1
layers:
  - {op: conv, filters: 27, kernel: [1, 11], padding: valid}
  - {op: conv, filters: 27, kernel: [1, 11], padding: valid}
  - {op: flatten, name: flatten}
  - {op: dense, units: 4}
