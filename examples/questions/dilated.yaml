# A dilation of 2, as a converter spells it when a shape is open.
format_version: 1
input: 1x32x32x16
layers:
  - {op: depthwise, name: plain, kernel: 3}
  - {op: space_to_batch_nd, operands: [[2, 2], [2, 2, 2, 2]]}
  - {op: depthwise, name: dilated, kernel: 3, padding: valid}
  - {op: batch_to_space_nd, operands: [[2, 2], [0, 0, 0, 0]]}
  - {op: conv, filters: 16}
