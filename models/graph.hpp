#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/ids.hpp"
#include "support/op_kind.hpp"
#include "support/shape.hpp"
#include "support/units.hpp"

namespace ledge {

/// The values are TFLite's.
// clang-format off
enum class DataType : std::uint8_t {
  float32, float16, int32, uint8, int64, string, boolean, int16, complex64, int8, float64, complex128, uint64,
  resource, variant, uint32, uint16, int4, bfloat16,
};
// clang-format on

std::string_view to_string(DataType type);
Bytes element_bytes(DataType type);

enum class Padding : std::uint8_t { same, valid, given };

struct Tensor {
  std::string name;
  DataType type = DataType::int8;
  Shape shape;                 ///< At the size in the file.
  std::uint8_t open_axes = 0;  ///< One bit for each axis that the file leaves open (`None`).
  bool constant = false;
  bool variable = false;             ///< State that outlives an inference.
  std::int32_t buffer = -1;          ///< Constants with the same index share their stored bytes.
  std::int32_t scales = 0;           ///< Quantization scales: 0 none, 1 for the tensor, more for one a channel.
  std::vector<std::int64_t> values;  ///< Only of the small integer constants that shapes need.
};

/// The options of every kind of operator; each uses a few.
struct Attributes {
  Padding padding = Padding::valid;
  std::int32_t row_stride = 1;
  std::int32_t column_stride = 1;
  std::int32_t row_dilation = 1;
  std::int32_t column_dilation = 1;
  std::int32_t window_rows = 1;
  std::int32_t window_columns = 1;
  std::int32_t axis = 0;
  bool fused_activation = false;
  bool round_up = false;  ///< A last window that hangs over the edge still gives an output.
  bool keep_dims = false;
  bool align_corners = false;
  bool half_pixel_centers = false;
};

/// Whatever the format, operands come in TFLite's order. An omitted optional input is `kNoTensor`.
struct Operator {
  OpKind kind = OpKind::unknown;
  std::string name;         ///< Unique in the graph.
  std::string custom_name;  ///< What the file calls a custom or unknown operator.
  std::int32_t version = 1;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Attributes attributes;
};

/// A network without its weights. Operators are in an order in which they can run.
struct Graph {
  std::string name;  ///< The path or example name that the user gave.
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::vector<std::string> warnings;  ///< What the file holds that is not modelled.
};

/// "CONV_2D", or the file's own name for a custom or unknown operator.
std::string_view op_name(const Operator& op);

}  // namespace ledge
