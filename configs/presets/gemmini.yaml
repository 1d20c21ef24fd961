# The default configuration of ucb-bar/gemmini at 8c3f992: Configs.scala and the README.
format_version: 1
extends: systolic-32x32
description: Berkeley's Gemmini generator at its defaults, a 16 x 16 array
simplifications: >-
  Gemmini's configuration sets no clock; 1 GHz and the memory's latency are assumed. Its real array overlaps the next
  weights with compute, and here every fold pays to load, fill and drain it. The processor's L2 cache and its
  instruction queues are left out, and every vector operator is assumed to run on the chip.
clock: 1 GHz
keep_activations: false  # Results leave the accumulator for main memory.
array: {rows: 16, columns: 16, vector_lanes: 16}
memories:
  scratchpad: {size: 256 KiB, banks: 4, ports: 1, alignment: 16 B}
  accumulator: {size: 64 KiB, banks: 2, alignment: 64 B}
link: {bandwidth: 16 GB/s, burst: 64 B}  # 128 bits a cycle.
