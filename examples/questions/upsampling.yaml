# A bilinear resize by 2.
format_version: 1
input: 1x128x128x3
layers:
  - {op: conv, filters: 32, kernel: 3}
  - {op: max_pool, kernel: 2}
  - {op: resize, name: enlarge, scale: 2, mode: bilinear}
