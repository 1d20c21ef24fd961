# A detection head that turns its map channels-first.
format_version: 1
input: 1x320x320x3
layers:
  - {op: conv, filters: 32, kernel: 3, stride: 4}
  - {op: conv, filters: 96, kernel: 3, stride: 2}
  - {op: transpose, name: channels_first, order: [0, 3, 1, 2]}
  - {op: logistic}
