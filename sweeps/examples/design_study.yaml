format_version: 1
description: One chip for a camera's three networks, within 8 mm2; docs/tutorials/design-study.md has a smaller study
models: [mobilenet_v2, unet, resnet50]
rates: [60, 15, 10]
configs: systolic-32x32
set:
  array.rows: [16, 32, 64]
  array.columns: [16, 32, 64]
  memories.scratchpad.size: 128 KiB:1 MiB:x2
  link.bandwidth: 1 GB/s:16 GB/s:x2
where: [area <= 8 mm2, load <= 80%]
pareto: [load, area]
