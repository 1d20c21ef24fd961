format_version: 1
extends: systolic-32x32
description: MIT's Eyeriss, 12x14 row-stationary PEs with scratchpads of their own, as in Chen et al., JSSC 2017.
simplifications: >-
  The global buffer's buses to the PEs (16 bits for inputs, 64 for sums each way, 64 for filters) count as one
  bandwidth for each of its two parts. DRAM traffic is not compressed, and zeros save no energy. The chip leaves pooling
  and elementwise layers to its host; here one lane runs them. Energy and area come from the 45 nm table, not from the
  chip's 65 nm. No figure is fitted to its measurements.
clock: 200 MHz
keep_activations: false
array:
  kind: dot_product  # Operands reach the PEs over buses, with no skew to fill and drain.
  rows: 12
  columns: 14
  on_rows: [kernel_rows, channels, filters]
  on_columns: [rows, batch]
  multicasts_diagonally: true
  depthwise: side_by_side
  vector_lanes: 1
bits: {inputs: 16, weights: 16, outputs: 16, accumulators: 16}
memories:
  scratchpad: null
  accumulator: null
  global_buffer: {size: 100 KiB, level: 2, holds: [inputs, outputs], bandwidth: 3.6 GB/s}
  filter_buffer: {size: 8 KiB, level: 2, holds: [weights], bandwidth: 2.08 GB/s}  # Its bus, and the link that fills it.
  input_pad: {size: 24 B, holds: [inputs], instances: 168, sliding_window: true}
  filter_pad: {size: 448 B, holds: [weights], instances: 168, buffers: 1}
  sum_pad: {size: 48 B, holds: [outputs], instances: 168}
link: {bandwidth: 480 MB/s, latency: 0 s, burst: 8 B}  # 64 bits at 60 MHz.
