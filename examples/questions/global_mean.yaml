# The mean of a 256x256x32 map.
format_version: 1
input: 1x256x256x3
layers:
  - {op: conv, filters: 32, kernel: 3}
  - {op: mean, name: pool}
