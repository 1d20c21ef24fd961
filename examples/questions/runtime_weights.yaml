# A dense layer whose weights are an input.
format_version: 1
inputs: {values: 1x64, weights: 32x64}
layers:
  - {op: fully_connected, name: product, from: [values, weights]}
