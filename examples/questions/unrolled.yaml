# A recurrent cell, unrolled 28 times.
# A user saw shared weights stored once for each use. Some files from compiler 16 seem to store a shared tensor once.
format_version: 1
input: 1x512
layers:
  - repeat: 28
    layers:
      - {op: dense, name: gates, units: 1536}
      - {op: slice, end: [0, 512]}
