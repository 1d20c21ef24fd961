# A digit classifier.
format_version: 1
input: 1x28x28
layers:
  - {op: flatten}
  - {op: dense, units: 128}
  - {op: dense, units: 10}
