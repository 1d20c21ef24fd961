// The kinds of operator, and what every folder needs to know of each. The rows are in op_kind.def.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ledge {

/// What an operator does. The kinds are mostly TFLite's; other formats map onto them.
enum class OpKind : std::uint8_t {
#define LEDGE_OP(enumerator, ...) enumerator,
#include "support/op_kind.def"
#undef LEDGE_OP
};

inline constexpr int kOpKindCount = static_cast<int>(OpKind::unknown) + 1;

/// The kind of work that an accelerator does for an operator.
enum class WorkKind : std::uint8_t {
  matrix,  ///< A convolution, dense layer or matrix product.
  depthwise,
  vector,  ///< Pooling, a reduction or elementwise arithmetic.
  copy,    ///< Moves data on chip.
  view,    ///< Renames data, for free.
};

/// How the outputs' shapes follow from the operands. models/shapes has a function for each.
// clang-format off
enum class ShapeRule : std::uint8_t {
  opaque,      ///< There is no rule, so the file's shapes stand.
  unary,       ///< Elementwise on the first operand.
  broadcast,   ///< Elementwise on all operands, which are broadcast against each other.
  same_shape,  ///< The first operand's shape, though an output reads several of its elements, as in SOFTMAX.
  convolution, convolution_3d, transposed_convolution, pool, resize, reduce, dense, matrix_product, sequence_lstm,
  reshape, squeeze, expand_dims, transpose, pad, tile, depth_and_space, batch_and_space, concatenate, pack,
  strided_slice, slice, split, unpack, gather, gather_nd, top_k, one_hot, shape_of, shaped_by_operand, range,
  data_dependent, recurrent, transposed_3d, transposed_with_bias, pool_with_indices, unpool, append,
};
// clang-format on

/// One row of the table.
struct OpTraits {
  enum Flag : std::uint16_t {
    kBasic = 1U << 0U,         ///< An array runs it even if its description, as SCALE-Sim's, lists no operators.
    kSelects = 1U << 1U,       ///< It reads no more of its input than it writes.
    kSumOrExtreme = 1U << 2U,  ///< It pools or reduces to a sum, mean, maximum or minimum.
    kCompares = 1U << 3U,      ///< Its result is boolean.
    kGivesIndex = 1U << 4U,    ///< Its result is a position along an axis.
    kLookupTable = 1U << 5U,   ///< The Edge TPU evaluates it from a table.
    kReluVariant = 1U << 6U,   ///< A smooth or leaky RELU, which a plainer activation can replace.
    kSpansMap = 1U << 7U,      ///< It keeps its shape, but an output may read any row of the feature map.
    kRandom = 1U << 8U,        ///< It differs at each inference, so it is never folded into a constant.
    kControlFlow = 1U << 9U,
  };

  std::string_view name;     ///< "CONV_2D", in reports and in hardware and model files.
  std::int32_t tflite_code;  ///< Negative if TFLite has no such builtin.
  WorkKind work;
  ShapeRule shape;
  std::uint16_t flags = 0;
  std::uint8_t data_operand = 0;     ///< The operand that holds the data, as opposed to weights, axes or sizes.
  std::uint8_t bias_operand = 2;     ///< Where a layer with weights has its bias.
  std::uint8_t extent_operands = 0;  ///< One bit for each operand whose values the output's shape rests on.
  std::uint8_t passes = 1;           ///< How often the vector lanes go over each element.
  std::string_view onnx = {};        ///< The ONNX nodes that need no conversion of their own, with spaces between.
  std::string_view yaml = {};        ///< A second name in YAML models.

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

extern const std::array<OpTraits, kOpKindCount> kOpTraits;

inline const OpTraits& traits_of(OpKind kind) { return kOpTraits[static_cast<std::size_t>(kind)]; }

/// Whether its work is multiply-accumulates.
inline bool multiplies(OpKind kind) {
  return traits_of(kind).work == WorkKind::matrix || traits_of(kind).work == WorkKind::depthwise;
}

/// Whether its multiply-accumulates count as the model's.
inline bool is_product(OpKind kind) { return multiplies(kind); }

inline bool is_recurrent(OpKind kind) {
  return traits_of(kind).shape == ShapeRule::sequence_lstm || traits_of(kind).shape == ShapeRule::recurrent;
}

/// Whether it is a product whose second operand is a layer's weights.
inline bool has_weights(OpKind kind) {
  return is_product(kind) && !is_recurrent(kind) && traits_of(kind).shape != ShapeRule::matrix_product;
}

inline bool is_broadcasting(OpKind kind) { return traits_of(kind).shape == ShapeRule::broadcast; }
inline bool is_elementwise(OpKind kind) { return traits_of(kind).shape == ShapeRule::unary || is_broadcasting(kind); }

/// Whether its result has the shape of its first operand.
inline bool keeps_shape(OpKind kind) {
  return traits_of(kind).shape == ShapeRule::unary || traits_of(kind).shape == ShapeRule::same_shape;
}

inline bool is_pool(OpKind kind) { return traits_of(kind).shape == ShapeRule::pool; }
inline bool is_reduction(OpKind kind) { return traits_of(kind).shape == ShapeRule::reduce; }
inline bool is_resize(OpKind kind) { return traits_of(kind).shape == ShapeRule::resize; }

/// Average or max pooling.
inline bool is_plain_pool(OpKind kind) { return is_pool(kind) && traits_of(kind).has(OpTraits::kSumOrExtreme); }

/// Whether it gives the same elements another shape.
inline bool is_reshape(OpKind kind) { return traits_of(kind).work == WorkKind::view && !keeps_shape(kind); }

inline bool is_slice(OpKind kind) {
  return traits_of(kind).shape == ShapeRule::slice || traits_of(kind).shape == ShapeRule::strided_slice;
}

/// Whether it lays its operands end to end.
inline bool is_concatenation(OpKind kind) {
  return traits_of(kind).shape == ShapeRule::concatenate || traits_of(kind).shape == ShapeRule::pack;
}

/// "CONV_2D".
inline std::string_view to_string(OpKind kind) { return traits_of(kind).name; }

/// Every name, in the order of the kinds.
std::span<const std::string_view> op_kind_names();

/// The kind of this name, in any letter case.
std::optional<OpKind> find_op_kind(std::string_view name);

/// The kind of a TFLite builtin code, or `unknown`.
OpKind op_kind_of_tflite(std::int32_t code);

/// The kind whose row names this ONNX node type, or `unknown`.
OpKind op_kind_of_onnx(std::string_view type);

}  // namespace ledge
