#include "models/shapes/infer.hpp"

#include <algorithm>
#include <array>

#include "models/shapes/rules.hpp"

namespace ledge {
namespace {

using enum OpKind;

void same_shape(const Sizing& s) { s.out() = s.in(0); }

/// Axes that matched the first operand in the file follow it.
void opaque(const Sizing& s) {
  if (!s.has(0) || s.in(0) == s.base(0)) return;
  for (const TensorId output : s.op.outputs) {
    Shape& shape = s.sized.shapes[output];
    for (int axis = 0; axis < std::min(shape.rank(), s.in(0).rank()); ++axis) {
      if (shape[axis] == s.base(0)[axis] && (axis == 0 || shape[axis] > 1)) shape.set(axis, s.in(0)[axis]);
    }
  }
  s.assume(ShapeAssumptionKind::unknown_operator_shape);
}

struct ShapeRule {
  void (*apply)(const Sizing&);
  bool sets_nest;
};

constexpr auto kRules = [] {
  std::array<ShapeRule, kOpKindCount> table{};
  table.fill({opaque, false});
  const auto set = [&](void (*apply)(const Sizing&), std::initializer_list<OpKind> kinds, bool sets_nest = false) {
    for (const OpKind kind : kinds) table[static_cast<std::size_t>(kind)] = {apply, sets_nest};
  };
  // clang-format off
  set(same_shape, {OpKind::abs, batch_normalization, cast, OpKind::ceil, OpKind::cos, cumsum, densify, dequantize,
                   dynamic_update_slice, elu, OpKind::erf, OpKind::exp, fake_quant, OpKind::floor, gelu, hard_sigmoid,
                   hard_swish, identity, imag, instance_normalization, l2_normalization, layer_normalization,
                   leaky_relu, local_response_normalization, OpKind::log, log_softmax, logical_not, logistic, neg,
                   quantize, real, relu, relu6, relu_0_to_1, relu_n1_to_1, reverse_sequence, reverse_v2, OpKind::round,
                   rsqrt, sign, OpKind::sin, softmax, OpKind::sqrt, square, OpKind::tanh, zeros_like, complex_abs,
                   bucketize});
  set(rules::elementwise, {add, add_n, OpKind::atan2, bitwise_xor, OpKind::div, equal, floor_div, floor_mod, greater,
                           greater_equal, less, less_equal, logical_and, logical_or, maximum, minimum, mul, not_equal,
                           OpKind::pow, prelu, right_shift, OpKind::select, select_v2, squared_difference, sub});
  // clang-format on
  set(rules::convolution, {conv_2d, depthwise_conv_2d}, true);
  set(rules::convolution_3d, {conv_3d}, true);
  set(rules::transposed_convolution, {transpose_conv}, true);
  set(rules::pool, {average_pool_2d, max_pool_2d, l2_pool_2d}, true);
  set(rules::resize, {resize_bilinear, resize_nearest_neighbor}, true);
  set(rules::reduce, {mean, sum, reduce_max, reduce_min, reduce_prod, reduce_any, reduce_all, arg_max, arg_min}, true);
  set(rules::dense, {fully_connected}, true);
  set(rules::matrix_product, {batch_matmul}, true);
  set(rules::sequence_lstm, {unidirectional_sequence_lstm}, true);
  set(rules::reshape, {reshape});
  set(rules::squeeze, {squeeze});
  set(rules::expand_dims, {expand_dims});
  set(rules::transpose, {transpose});
  set(rules::pad, {pad, padv2, mirror_pad});
  set(rules::tile, {tile});
  set(rules::depth_and_space, {depth_to_space, space_to_depth});
  set(rules::batch_and_space, {batch_to_space_nd, space_to_batch_nd});
  set(rules::concatenate, {concatenation});
  set(rules::pack, {pack});
  set(rules::strided_slice, {strided_slice});
  set(rules::slice, {slice});
  set(rules::split, {split, split_v});
  set(rules::unpack, {unpack});
  set(rules::gather, {gather, embedding_lookup});
  set(rules::gather_nd, {gather_nd});
  set(rules::top_k, {topk_v2});
  set(rules::one_hot, {one_hot});
  set(rules::shape_of, {shape, rank});
  set(rules::shaped_by_operand, {fill, broadcast_to, scatter_nd, random_uniform, random_standard_normal});
  set(rules::range, {range});
  set(rules::data_dependent, {where, unique, non_max_suppression_v4, non_max_suppression_v5});
  return table;
}();

const ShapeRule& rule_for(OpKind kind) { return kRules[static_cast<std::size_t>(kind)]; }

void check_output(const Sizing& s, TensorId output) {
  const Shape& result = s.sized.shapes[output];
  const std::int64_t elements = result.elements();
  if (elements > limits::kTensorElements) {
    throw InputError("its output, {}, is past the limit of {} elements", to_string(result),
                     format_count(limits::kTensorElements));
  }
  if (elements == 0 && s.sized.roles[output] != TensorRole::folded)
    throw InputError("its output, {}, is empty", to_string(result));
}

void assign_roles(SizedGraph& sized, LayerId layer) {
  const Operator& op = sized.graph->operators[layer];
  const auto any = [&](TensorRole role) {
    return std::ranges::any_of(op.inputs, [&](TensorId id) { return id != kNoTensor && sized.roles[id] == role; });
  };
  const bool varies =
      shape_family(op.kind) == ShapeFamily::opaque || op.kind == random_uniform || op.kind == random_standard_normal;
  TensorRole role = TensorRole::folded;
  if (varies || (any(TensorRole::activation) && op.kind != shape && op.kind != rank)) role = TensorRole::activation;
  if (any(TensorRole::dynamic) || rule_for(op.kind).apply == rules::data_dependent) role = TensorRole::dynamic;
  for (const TensorId output : op.outputs) sized.roles[output] = role;
}

/// One bit for each operand whose values the operator's shape rests on.
unsigned extent_operands(OpKind kind) {
  const auto apply = rule_for(kind).apply;
  if (apply == rules::strided_slice || apply == rules::slice || apply == rules::batch_and_space || kind == split_v)
    return 0b1110;
  if (kind == range) return 0b111;
  if (kind == scatter_nd) return 0b100;
  if (kind == split || (apply == rules::shaped_by_operand && kind != broadcast_to)) return 0b1;
  const bool second = apply == rules::resize || apply == rules::reduce || apply == rules::pad || kind == reshape ||
                      kind == expand_dims || kind == transpose || kind == tile || kind == topk_v2 || kind == one_hot ||
                      kind == broadcast_to;
  return second ? 0b10 : 0;
}

bool awaits_extents(const SizedGraph& sized, const Operator& op) {
  const unsigned operands = extent_operands(op.kind);
  for (std::size_t i = 0; i < op.inputs.size() && operands >> i != 0; ++i) {
    const TensorId id = op.inputs[i];
    if ((operands >> i & 1U) != 0 && id != kNoTensor && sized.roles[id] != TensorRole::constant &&
        !Numbers(sized, id).known())
      return true;
  }
  return false;
}

}  // namespace

ShapeFamily shape_family(OpKind kind) {
  const auto apply = rule_for(kind).apply;
  if (apply == same_shape) return ShapeFamily::unary;
  if (apply == rules::elementwise) return ShapeFamily::broadcast;
  return apply == opaque ? ShapeFamily::opaque : ShapeFamily::other;
}

bool is_reduction(OpKind kind) { return rule_for(kind).apply == rules::reduce; }

void grow(SizedGraph& sized) {
  const Graph& graph = *sized.graph;
  for (std::size_t id = sized.shapes.size(); id < graph.tensors.size(); ++id) {
    const Tensor& tensor = graph.tensors[id];
    sized.shapes.push_back(tensor.shape);
    sized.roles.push_back(tensor.constant ? TensorRole::constant : TensorRole::activation);
    sized.folded_starts.push_back(-1);
  }
  sized.nests.resize(graph.operators.size());
}

Follow::Mode infer_stored(Graph& graph, SizedGraph& base, LayerId layer) {
  const Operator& op = graph.operators[layer];
  assign_roles(base, layer);
  // Extents that are computed at run time leave the shape open.
  const bool open = awaits_extents(base, op);
  bool ruled = !open && shape_family(op.kind) != ShapeFamily::opaque;
  try {
    if (ruled) infer_operator(base, layer, {});
  } catch (const InputError&) {
    // The stand-ins of two dynamic shapes need not agree.
    if (op.outputs.empty() || base.roles[op.outputs[0]] != TensorRole::dynamic || is_product(op.kind)) throw;
    ruled = false;
  }
  for (const TensorId output : op.outputs) {
    Shape& stored = graph.tensors[output].shape;
    if (ruled) stored = base.shapes[output];
    if (ruled) continue;
    for (int axis = 0; axis < stored.rank(); ++axis) stored.set(axis, std::max<std::int64_t>(stored[axis], 1));
    base.shapes[output] = stored;
    if (open || graph.tensors[output].open_axes > 1) base.roles[output] = TensorRole::dynamic;
  }
  if (!ruled) infer_operator(base, layer, {.mode = Follow::Mode::opaque});
  return ruled ? Follow::Mode::adapt : Follow::Mode::opaque;
}

void infer_operator(SizedGraph& sized, LayerId layer, const Follow& follow) {
  const Operator& op = sized.graph->operators[layer];
  const Sizing s{sized, layer, op, follow, sized.nests[layer]};
  const ShapeRule rule = follow.mode == Follow::Mode::opaque ? ShapeRule{opaque, false} : rule_for(op.kind);
  rule.apply(s);
  for (const TensorId output : op.outputs) check_output(s, output);
  if (op.outputs.empty()) return;
  if (!rule.sets_nest) s.nest = elementwise_nest(s.out());
  if (sized.roles[op.outputs[0]] != TensorRole::activation && rule.apply != opaque) rules::fold_values(s);
  if (rule.sets_nest && is_product(op.kind)) sized.macs = checked_add(sized.macs, s.nest.macs());
}

}  // namespace ledge
