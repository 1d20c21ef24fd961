# With one channel, the width is the innermost axis of the flatten.
format_version: 1
input: 1x8x801x1
layers:
  - {op: conv, filters: 16, kernel: 3}
  - {op: conv, filters: 1}
  - {op: reshape, shape: [1, 8, -1]}
  - {op: flatten, name: flatten}
