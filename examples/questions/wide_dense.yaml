# A dense layer with 14,400 inputs.
format_version: 1
input: 1x15x15x64
layers:
  - {op: flatten}
  - {op: dense, name: wide, units: 180}
