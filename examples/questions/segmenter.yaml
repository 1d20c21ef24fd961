# 151 classes, resized to the size of the input.
# A user's compile of such a model aborted. ledge expects the resize to be left on the host.
format_version: 1
input: 1x512x512x3
layers:
  - {op: conv, filters: 32, kernel: 3, stride: 4}
  - {op: conv, name: logits, filters: 151, kernel: 3, stride: 2}
  - {op: resize, name: enlarge, scale: 8, mode: bilinear}
  - {op: arg_max}
