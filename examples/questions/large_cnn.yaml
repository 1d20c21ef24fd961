# Nearly a whole cache of parameters.
format_version: 1
input: 1x8x8x512
layers:
  - repeat: 3
    layers:
      - {op: conv, filters: 512, kernel: 3}
