format_version: 1
description: A plain 32 x 32 weight-stationary systolic array
clock: 1 GHz
mapping: search
array: {kind: systolic, rows: 32, columns: 32, dataflow: weight_stationary, vector_lanes: 32}
memories:
  scratchpad: {size: 512 KiB, holds: [inputs, weights], banks: 8, alignment: 32 B}
  accumulator: {size: 128 KiB, holds: [outputs], banks: 2, alignment: 128 B}
link: {bandwidth: 25.6 GB/s, latency: 80 ns, burst: 64 B}

operators:
  supported: [CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, FULLY_CONNECTED, BATCH_MATMUL,
              AVERAGE_POOL_2D, MAX_POOL_2D, L2_POOL_2D, MEAN, SUM, REDUCE_MAX, REDUCE_MIN,
              ADD, ADD_N, SUB, MUL, DIV, MAXIMUM, MINIMUM, SQUARED_DIFFERENCE, POW, NEG, ABS, SQUARE, SQRT, RSQRT, EXP,
              LOG, ERF, RELU, RELU6, RELU_N1_TO_1, RELU_0_TO_1, LEAKY_RELU, PRELU, ELU, GELU, LOGISTIC, TANH,
              HARD_SWISH, HARD_SIGMOID, SOFTMAX, LOG_SOFTMAX, QUANTIZE, DEQUANTIZE, CAST,
              L2_NORMALIZATION, LOCAL_RESPONSE_NORMALIZATION, LAYER_NORMALIZATION, INSTANCE_NORMALIZATION,
              BATCH_NORMALIZATION, RESHAPE, SQUEEZE, EXPAND_DIMS, IDENTITY, TRANSPOSE, CONCATENATION, PACK, UNPACK,
              SPLIT, SPLIT_V, SLICE, STRIDED_SLICE, TILE, PAD, PADV2, MIRROR_PAD, SPACE_TO_DEPTH, DEPTH_TO_SPACE,
              RESIZE_BILINEAR, RESIZE_NEAREST_NEIGHBOR, UNARY_FUNCTION, BINARY_FUNCTION, TENSOR_FUNCTION,
              EMBEDDING_LOOKUP, RMS_NORMALIZATION, SILU, ROPE, CACHE_APPEND, EXPERT_DISPATCH, EXPERT_COMBINE]
