# A detection head that lists its three anchors' boxes.
format_version: 1
input: 1x320x320x3
layers:
  - {op: conv, filters: 32, kernel: 3, stride: 4}
  - {op: conv, filters: 255, kernel: 3, stride: 2}
  - {op: reshape, name: boxes, shape: [1, -1, 85]}
  - {op: logistic}
