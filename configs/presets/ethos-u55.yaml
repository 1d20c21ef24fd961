# The Ethos-U55-128 in the "high-end embedded" system with shared SRAM, as Arm's Vela compiler 3.10.0 describes them:
# architecture_features.py, npu_performance.py and vela.ini. Nothing is fitted.
format_version: 1
description: Arm's Ethos-U55 with 128 MACs, weights in flash and activations in SRAM
simplifications: >-
  The chip compresses its weights, and here they cross whole. Its 24 KiB buffer is divided anew for each layer, and here
  it has two fixed parts. The SRAM has the 384 KiB that Vela plans for by default. The model's inputs and outputs, and
  whatever the SRAM cannot hold, are assumed to lie in an external RAM as fast as the flash. Kernels are not rounded up
  to four taps, and additions are too fast. Vela's limits on an operator's shapes and options are not checked, and the
  host's speed is assumed.
clock: 500 MHz
mapping: search
grid: {rows: 1, columns: 2}  # It works on two pixels at once.
array:
  kind: dot_product
  rows: 8
  columns: 8
  vector_lanes: 8
  packed_taps: none
  shortest_command: 8  # The decoder delivers eight weights a cycle.
memories:
  input_buffer: {size: 10 KiB, holds: [inputs], shared: true}
  accumulator: {size: 12 KiB, holds: [outputs], shared: true}
  sram: {size: 384 KiB, level: 2, holds: [inputs, weights], shared: true, bandwidth: 4 GB/s}
link: {bandwidth: 0.5 GB/s, latency: 128 ns, burst: 32 B}  # Assumed.
off_chip:
  flash: {holds: [weights], bandwidth: 0.5 GB/s, latency: 128 ns, burst: 128 B}
host: {macs_per_second: 5e8, bandwidth: 0.5 GB/s}
partition: {quantized_only: true}

operators:
  supported: [CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, FULLY_CONNECTED, UNIDIRECTIONAL_SEQUENCE_LSTM,
              AVERAGE_POOL_2D, MAX_POOL_2D, MEAN, ARG_MAX, SOFTMAX, QUANTIZE,
              ADD, SUB, MUL, MAXIMUM, MINIMUM, SQUARED_DIFFERENCE, ABS, EXP, RSQRT,
              RELU, RELU6, RELU_N1_TO_1, LEAKY_RELU, PRELU, LOGISTIC, TANH, HARD_SWISH,
              RESHAPE, SQUEEZE, EXPAND_DIMS, IDENTITY, TRANSPOSE, CONCATENATION, PACK, UNPACK, SPLIT, SPLIT_V, SLICE,
              STRIDED_SLICE, PAD, RESIZE_BILINEAR, RESIZE_NEAREST_NEIGHBOR]
