#include "models/shapes/infer.hpp"

#include <algorithm>

#include "models/shapes/rules.hpp"

namespace ledge {
namespace {

void same_shape(const ShapeContext& s) { s.out() = s.in(0); }

/// For an operator without a rule: the output axes that matched the first operand in the file keep matching it.
void opaque(const ShapeContext& s) {
  if (!s.has(0) || s.in(0) == s.base(0)) return;
  for (const TensorId output : s.op.outputs) {
    Shape& shape = s.sized.shapes[output];
    for (int axis = 0; axis < std::min(shape.rank(), s.in(0).rank()); ++axis) {
      if (shape[axis] == s.base(0)[axis] && (axis == 0 || shape[axis] > 1)) shape.set(axis, s.in(0)[axis]);
    }
  }
  s.assume(ShapeAssumptionKind::unknown_operator_shape);
  if (!s.op.shape_guessed) s.sized.caveats.push_back({s.layer, CaveatKind::guessed_shape});
}

struct Inference {
  void (*apply)(const ShapeContext&);
  bool sets_nest = false;
};

constexpr Inference inference_for(ShapeRule rule) {
  switch (rule) {
    case ShapeRule::opaque: break;
    case ShapeRule::unary:
    case ShapeRule::same_shape: return {same_shape};
    case ShapeRule::broadcast: return {rules::elementwise};
    case ShapeRule::convolution: return {rules::convolution, true};
    case ShapeRule::convolution_3d: return {rules::convolution_3d, true};
    case ShapeRule::transposed_convolution: return {rules::transposed_convolution, true};
    case ShapeRule::pool: return {rules::pool, true};
    case ShapeRule::resize: return {rules::resize, true};
    case ShapeRule::reduce: return {rules::reduce, true};
    case ShapeRule::dense: return {rules::dense, true};
    case ShapeRule::matrix_product: return {rules::matrix_product, true};
    case ShapeRule::sequence_lstm:
    case ShapeRule::recurrent: return {rules::recurrent, true};
    case ShapeRule::transposed_3d: return {rules::transposed_3d, true};
    case ShapeRule::transposed_with_bias: return {rules::transposed_with_bias, true};
    case ShapeRule::pool_with_indices: return {rules::pool_with_indices, true};
    case ShapeRule::unpool: return {rules::unpool};
    case ShapeRule::reshape: return {rules::reshape};
    case ShapeRule::squeeze: return {rules::squeeze};
    case ShapeRule::expand_dims: return {rules::expand_dims};
    case ShapeRule::transpose: return {rules::transpose};
    case ShapeRule::pad: return {rules::pad};
    case ShapeRule::tile: return {rules::tile};
    case ShapeRule::depth_and_space: return {rules::depth_and_space};
    case ShapeRule::batch_and_space: return {rules::batch_and_space};
    case ShapeRule::concatenate: return {rules::concatenate};
    case ShapeRule::append: return {rules::append, true};
    case ShapeRule::pack: return {rules::pack};
    case ShapeRule::strided_slice: return {rules::strided_slice};
    case ShapeRule::slice: return {rules::slice};
    case ShapeRule::split: return {rules::split};
    case ShapeRule::unpack: return {rules::unpack};
    case ShapeRule::gather: return {rules::gather};
    case ShapeRule::gather_nd: return {rules::gather_nd};
    case ShapeRule::top_k: return {rules::top_k};
    case ShapeRule::one_hot: return {rules::one_hot};
    case ShapeRule::shape_of: return {rules::shape_of};
    case ShapeRule::shaped_by_operand: return {rules::shaped_by_operand};
    case ShapeRule::range: return {rules::range};
    case ShapeRule::data_dependent: return {rules::data_dependent};
  }
  return {opaque};
}

bool has_rule(const Operator& op) { return op.rule != nullptr || traits_of(op.kind).shape != ShapeRule::opaque; }

/// Says whether the output is empty.
bool check_output(const ShapeContext& s, TensorId output) {
  const Shape& result = s.sized.shapes[output];
  const std::int64_t elements = result.elements();
  if (elements > limits::kTensorElements) {
    throw InputError("its output, {}, is past the limit of {} elements", to_string(result),
                     format_count(limits::kTensorElements));
  }
  if (elements > 0 || s.sized.roles[output] == TensorRole::folded) return false;
  const Graph& graph = *s.sized.graph;
  const bool meant = s.plan.mode == ShapePlan::Mode::literal || graph.tensors[output].shape.elements() == 0;
  if (!graph.literal_when_open || !meant) throw InputError("its output, {}, is empty", to_string(result));
  return true;
}

void assign_roles(SizedGraph& sized, LayerId layer) {
  const Operator& op = sized.graph->operators[layer];
  const auto any = [&](TensorRole role) {
    return std::ranges::any_of(op.inputs, [&](TensorId id) { return id != kNoTensor && sized.roles[id] == role; });
  };
  const OpTraits& traits = traits_of(op.kind);
  const bool varies = !has_rule(op) || traits.has(OpTraits::kControlFlow) || traits.has(OpTraits::kRandom);
  TensorRole role = TensorRole::folded;
  if (varies || (any(TensorRole::activation) && traits.shape != ShapeRule::shape_of)) role = TensorRole::activation;
  const bool counted =
      op.kind == OpKind::where && operand(op, 0) != kNoTensor && KnownValues(sized, op.inputs[0]).known();
  if (any(TensorRole::dynamic) || (traits.shape == ShapeRule::data_dependent && !counted)) role = TensorRole::dynamic;
  for (const TensorId output : op.outputs) sized.roles[output] = role;
}

bool awaits_extents(const SizedGraph& sized, const Operator& op) {
  const unsigned operands = traits_of(op.kind).extent_operands;
  for (std::size_t i = 0; i < op.inputs.size() && operands >> i != 0; ++i) {
    const TensorId id = op.inputs[i];
    if ((operands >> i & 1U) != 0 && id != kNoTensor && sized.roles[id] != TensorRole::constant &&
        !KnownValues(sized, id).known())
      return true;
  }
  return false;
}

}  // namespace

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

ShapePlan::Mode infer_stored(Graph& graph, SizedGraph& base, LayerId layer) {
  const Operator& op = graph.operators[layer];
  assign_roles(base, layer);
  // Extents that are computed at run time leave the shape open.
  const bool open = awaits_extents(base, op);
  bool ruled = !open && has_rule(op);
  try {
    if (ruled) infer_operator(base, layer, {});
  } catch (const InputError&) {
    // Shapes that depend on the data are only placeholders, so a mismatch between them is no error.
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
  if (!ruled) infer_operator(base, layer, {.mode = ShapePlan::Mode::opaque});
  return ruled ? ShapePlan::Mode::adapt : ShapePlan::Mode::opaque;
}

bool infer_operator(SizedGraph& sized, LayerId layer, const ShapePlan& plan) {
  const Operator& op = sized.graph->operators[layer];
  const ShapeContext s{sized, layer, op, plan, sized.nests[layer]};
  Inference rule = inference_for(plan.mode == ShapePlan::Mode::opaque ? ShapeRule::opaque : traits_of(op.kind).shape);
  if (op.rule != nullptr && plan.mode != ShapePlan::Mode::opaque) rule.apply = op.rule;
  rule.apply(s);
  std::size_t empty = 0;
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    if (check_output(s, op.outputs[i]) && empty == i) ++empty;
  }
  if (op.outputs.empty()) return false;
  if (!rule.sets_nest) s.nest = elementwise_nest(s.out(empty < op.outputs.size() ? empty : 0));
  if (sized.roles[op.outputs[0]] != TensorRole::activation && rule.apply != opaque) rules::fold_values(s);
  const bool reads_nothing = rule.sets_nest && (s.nest.input_rows == 0 || s.nest.input_columns == 0);
  if (!rule.sets_nest || !is_product(op.kind)) return reads_nothing || empty == op.outputs.size();
  const std::int64_t macs = s.nest.macs();
  sized.macs = checked_add(sized.macs, op.repeats == 1 ? macs : checked_mul(macs, op.repeats));
  return reads_nothing || macs == 0;
}

const Operator* guess_behind(const SizedGraph& sized, std::span<const TensorId> tensors) {
  const Graph& graph = *sized.graph;
  std::vector<bool> behind(graph.tensors.size());
  const auto reach = [&](std::span<const TensorId> ids) {
    for (const TensorId id : ids) {
      if (id != kNoTensor) behind[id] = true;
    }
  };
  reach(tensors);
  std::vector<bool> guessed(graph.operators.size());
  for (const Caveat& caveat : sized.caveats) {
    if (caveat.kind == CaveatKind::guessed_shape && caveat.layer < std::ssize(guessed)) guessed[caveat.layer] = true;
  }
  for (std::size_t layer = graph.operators.size(); layer-- > 0;) {
    const Operator& op = graph.operators[layer];
    if (std::ranges::none_of(op.outputs, [&](TensorId id) -> bool { return behind[id]; })) continue;
    if (op.shape_guessed || guessed[layer]) return &op;
    reach(op.inputs);
  }
  return nullptr;
}

std::string blame_guess(const Operator& guessed) {
  return fmt::format("the likely cause is {} '{}', whose output ledge could only guess", op_name(guessed),
                     guessed.name);
}

}  // namespace ledge
