# MobileNetV2 (Sandler et al., 2018)
format_version: 1
input: 1x224x224x3
layers:
  - {op: conv, name: stem, filters: 32, kernel: 3, stride: 2, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, activation: relu6}
  - {op: conv, name: project, filters: 16}
  - {op: conv, name: expand, filters: 96, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, stride: 2, activation: relu6}
  - {op: conv, name: project, filters: 24}
  - repeat: 1
    layers:
      - {op: conv, name: expand, filters: 144, activation: relu6}
      - {op: depthwise, name: filter, kernel: 3, activation: relu6}
      - {op: conv, name: project, filters: 24}
      - {op: add, name: residual, from: [-4, -1]}
  - {op: conv, name: expand, filters: 144, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, stride: 2, activation: relu6}
  - {op: conv, name: project, filters: 32}
  - repeat: 2
    layers:
      - {op: conv, name: expand, filters: 192, activation: relu6}
      - {op: depthwise, name: filter, kernel: 3, activation: relu6}
      - {op: conv, name: project, filters: 32}
      - {op: add, name: residual, from: [-4, -1]}
  - {op: conv, name: expand, filters: 192, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, stride: 2, activation: relu6}
  - {op: conv, name: project, filters: 64}
  - repeat: 3
    layers:
      - {op: conv, name: expand, filters: 384, activation: relu6}
      - {op: depthwise, name: filter, kernel: 3, activation: relu6}
      - {op: conv, name: project, filters: 64}
      - {op: add, name: residual, from: [-4, -1]}
  - {op: conv, name: expand, filters: 384, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, activation: relu6}
  - {op: conv, name: project, filters: 96}
  - repeat: 2
    layers:
      - {op: conv, name: expand, filters: 576, activation: relu6}
      - {op: depthwise, name: filter, kernel: 3, activation: relu6}
      - {op: conv, name: project, filters: 96}
      - {op: add, name: residual, from: [-4, -1]}
  - {op: conv, name: expand, filters: 576, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, stride: 2, activation: relu6}
  - {op: conv, name: project, filters: 160}
  - repeat: 2
    layers:
      - {op: conv, name: expand, filters: 960, activation: relu6}
      - {op: depthwise, name: filter, kernel: 3, activation: relu6}
      - {op: conv, name: project, filters: 160}
      - {op: add, name: residual, from: [-4, -1]}
  - {op: conv, name: expand, filters: 960, activation: relu6}
  - {op: depthwise, name: filter, kernel: 3, activation: relu6}
  - {op: conv, name: project, filters: 320}
  - {op: conv, name: head, filters: 1280, activation: relu6}
  - {op: mean, name: average}
  - {op: dense, name: logits, units: 1000}
  - {op: softmax, name: scores}
