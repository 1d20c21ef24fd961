# A recurrent cell, unrolled 28 times.
format_version: 1
input: 1x512
layers:
  - repeat: 28
    layers:
      - {op: dense, name: gates, units: 1536}
      - {op: slice, end: [0, 512]}
