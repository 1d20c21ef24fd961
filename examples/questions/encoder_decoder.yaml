# One skip connection at full resolution.
format_version: 1
input: 1x128x128x3
layers:
  - {op: conv, name: skip, filters: 32, kernel: 3}
  - {op: conv, filters: 64, kernel: 3, stride: 2}
  - {op: conv, filters: 64, kernel: 3, stride: 2}
  - {op: transposed_conv, name: up_1, filters: 64, kernel: 2, stride: 2}
  - {op: transposed_conv, name: up_2, filters: 32, kernel: 2, stride: 2}
  - {op: concat, name: join, from: [skip, -1]}
  - {op: conv, filters: 4, kernel: 3}
