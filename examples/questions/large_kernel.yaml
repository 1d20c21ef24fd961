# A small backbone, then one very large kernel.
format_version: 1
input: 1x28x28x3
layers:
  - {op: conv, name: backbone, filters: 256, kernel: 3, stride: 2}
  - {op: conv, name: large, filters: 64, kernel: 14, padding: valid}
