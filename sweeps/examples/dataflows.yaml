format_version: 1
description: Three dataflows at four link speeds, for two models
models: [resnet50, mobilenet_v2]
configs: systolic-32x32
set:
  array.dataflow: [weight_stationary, output_stationary, input_stationary]
  link.bandwidth: 3.2 GB/s:25.6 GB/s:x2
pareto: [latency, energy]
