# ResNet-50 (He et al., 2015)
format_version: 1
input: 1x224x224x3
layers:
  - {op: conv, name: stem, filters: 64, kernel: 7, stride: 2, activation: relu}
  - {op: max_pool, name: pool, kernel: 3, stride: 2, padding: same}
  - {op: conv, name: shortcut, filters: 256}
  - {op: conv, name: reduce, from: -2, filters: 64, activation: relu}
  - {op: conv, name: filter, filters: 64, kernel: 3, activation: relu}
  - {op: conv, name: expand, filters: 256}
  - {op: add, name: residual, from: [shortcut, expand], activation: relu}
  - repeat: 2
    layers:
      - {op: conv, name: reduce, filters: 64, activation: relu}
      - {op: conv, name: filter, filters: 64, kernel: 3, activation: relu}
      - {op: conv, name: expand, filters: 256}
      - {op: add, name: residual, from: [residual, expand], activation: relu}
  - {op: conv, name: shortcut, filters: 512, stride: 2}
  - {op: conv, name: reduce, from: -2, filters: 128, stride: 2, activation: relu}
  - {op: conv, name: filter, filters: 128, kernel: 3, activation: relu}
  - {op: conv, name: expand, filters: 512}
  - {op: add, name: residual, from: [shortcut, expand], activation: relu}
  - repeat: 3
    layers:
      - {op: conv, name: reduce, filters: 128, activation: relu}
      - {op: conv, name: filter, filters: 128, kernel: 3, activation: relu}
      - {op: conv, name: expand, filters: 512}
      - {op: add, name: residual, from: [residual, expand], activation: relu}
  - {op: conv, name: shortcut, filters: 1024, stride: 2}
  - {op: conv, name: reduce, from: -2, filters: 256, stride: 2, activation: relu}
  - {op: conv, name: filter, filters: 256, kernel: 3, activation: relu}
  - {op: conv, name: expand, filters: 1024}
  - {op: add, name: residual, from: [shortcut, expand], activation: relu}
  - repeat: 5
    layers:
      - {op: conv, name: reduce, filters: 256, activation: relu}
      - {op: conv, name: filter, filters: 256, kernel: 3, activation: relu}
      - {op: conv, name: expand, filters: 1024}
      - {op: add, name: residual, from: [residual, expand], activation: relu}
  - {op: conv, name: shortcut, filters: 2048, stride: 2}
  - {op: conv, name: reduce, from: -2, filters: 512, stride: 2, activation: relu}
  - {op: conv, name: filter, filters: 512, kernel: 3, activation: relu}
  - {op: conv, name: expand, filters: 2048}
  - {op: add, name: residual, from: [shortcut, expand], activation: relu}
  - repeat: 2
    layers:
      - {op: conv, name: reduce, filters: 512, activation: relu}
      - {op: conv, name: filter, filters: 512, kernel: 3, activation: relu}
      - {op: conv, name: expand, filters: 2048}
      - {op: add, name: residual, from: [residual, expand], activation: relu}
  - {op: mean, name: average}
  - {op: dense, name: logits, units: 1000}
  - {op: softmax, name: scores}
