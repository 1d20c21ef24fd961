# A flatten of 30 channels, which the chip pads to 32.
format_version: 1
input: 1x26x26x3
layers:
  - {op: conv, name: features, filters: 30, kernel: 3, stride: 2}
  - {op: flatten, name: flatten}
  - {op: dense, units: 10}
