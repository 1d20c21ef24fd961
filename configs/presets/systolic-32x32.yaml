format_version: 1
description: A plain 32 x 32 weight-stationary systolic array
clock: 1 GHz
mapping: search
array: {kind: systolic, rows: 32, columns: 32, dataflow: weight_stationary, vector_lanes: 32}
memories:
  scratchpad: {size: 512 KiB, holds: [inputs, weights], banks: 8}
  accumulator: {size: 128 KiB, holds: [outputs], banks: 2}
link: {bandwidth: 25.6 GB/s, latency: 80 ns, burst: 64 B}

operators:
  supported: [CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, FULLY_CONNECTED, BATCH_MATMUL, ADD, SUB, MUL, MEAN,
              AVERAGE_POOL_2D, MAX_POOL_2D, CONCATENATION, PAD, RESHAPE, SOFTMAX, RELU, RELU6, QUANTIZE]
