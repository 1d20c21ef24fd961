format_version: 1
description: 1000 arrays and memories for ResNet-50, and the ones worth building
models: resnet50
configs: systolic-32x32
set:
  array.rows: 8:128:x2
  array.columns: 8:128:x2
  memories.accumulator.size: 32 KiB:512 KiB:x2
  memories.scratchpad.size: 64 KiB:8 MiB:x2
where: area <= 25 mm2
pareto: [latency, area]
