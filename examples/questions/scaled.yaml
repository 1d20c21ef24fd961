# Convolutions with a constant scale and offset.
format_version: 1
input: 1x32x32x16
layers:
  - repeat: 4
    layers:
      - {op: conv, filters: 64, kernel: 3}
      - {op: mul, constant: 64}
      - {op: add, constant: 64}
