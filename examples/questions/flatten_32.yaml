# flatten_30.yaml with two more filters.
# The cause in the report that fewer filters were slower was never found. A relayout matrix has that effect.
format_version: 1
input: 1x26x26x3
layers:
  - {op: conv, name: features, filters: 32, kernel: 3, stride: 2}
  - {op: flatten, name: flatten}
  - {op: dense, units: 10}
