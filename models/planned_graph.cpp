#include "models/planned_graph.hpp"

#include <algorithm>
#include <memory>

#include "models/builder.hpp"
#include "models/shapes/infer.hpp"
#include "models/shapes/shape_context.hpp"

namespace ledge {
namespace {

bool hides_work(const Operator& op) {
  if (op.rule != nullptr || op.kind == OpKind::call_once) return false;
  return op.kind == OpKind::unknown || op.kind == OpKind::custom || op.kind == OpKind::stablehlo_convolution ||
         op.kind == OpKind::stablehlo_dot_general || op.kind == OpKind::stablehlo_custom_call ||
         traits_of(op.kind).has(OpTraits::kControlFlow);
}

void add_operator_caveats(Graph& graph, const SizedGraph& base) {
  const auto is_dynamic = [&](TensorId id) { return id != kNoTensor && base.roles[id] == TensorRole::dynamic; };
  for (LayerId layer = 0; layer < std::ssize(graph.operators); ++layer) {
    const Operator& op = graph.operators[layer];
    const bool follows_data =
        std::ranges::any_of(op.outputs, is_dynamic) && std::ranges::none_of(op.inputs, is_dynamic);
    if (op.shape_guessed || follows_data) graph.caveats.push_back({layer, CaveatKind::guessed_shape});
    if (hides_work(op)) graph.caveats.push_back({layer, CaveatKind::work_left_out});
  }
}

/// Exporters spell quantized weights as a constant that is dequantized, and perhaps transposed, before it is used.
void trace_stored_types(Graph& graph, const SizedGraph& base) {
  for (const Operator& op : graph.operators) {
    const TensorId source = data_operand(op);
    const bool converts = op.kind == OpKind::dequantize || op.kind == OpKind::cast;
    const bool moves = op.kind == OpKind::transpose || traits_of(op.kind).work == WorkKind::view;
    if ((!converts && !moves) || source == kNoTensor || op.outputs.empty()) continue;
    if (base.roles[op.outputs[0]] != TensorRole::folded) continue;
    graph.tensors[op.outputs[0]].stored_as = graph.tensors[source].stored_as.value_or(graph.tensors[source].type);
  }
}

/// An empty tensor is known before the model runs, so nothing is moved or computed for it.
void fold_empty_tensors(SizedGraph& sized) {
  for (std::size_t id = 0; id < sized.shapes.size(); ++id) {
    if (sized.roles[id] != TensorRole::constant && sized.shapes[id].elements() == 0)
      sized.roles[id] = TensorRole::folded;
  }
}

}  // namespace

PlannedGraph::PlannedGraph(Graph graph, const std::vector<std::string>& readings) : graph_(std::move(graph)) {
  check_graph(graph_);
  for (const TensorId input : graph_.inputs) {
    const Tensor& tensor = graph_.tensors[input];
    if (tensor.shape.elements() == 0 && !graph_.literal_when_open && !tensor.cache)
      throw InputError("input '{}' is empty; export the model with a size", tensor.name);
  }
  plan_ = plan_resizing(graph_, readings);
  add_operator_caveats(graph_, plan_.base);
  trace_stored_types(graph_, plan_.base);
}

PlannedGraph::Move PlannedGraph::move_to(const InputShapes& inputs) const {
  Move move = Move::none;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& input = graph_.tensors[graph_.inputs[i]];
    const Shape shape = input.channels_first ? to_channels_last(inputs[i]) : inputs[i];
    if (shape == input.shape) continue;
    move = Move::along_open_axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] != input.shape[axis] && (input.open_axes >> axis & 1) == 0) return Move::any;
    }
  }
  return move;
}

void PlannedGraph::resize(const InputShapes& inputs, SizedGraph& sized) const {
  const Move move = move_to(inputs);
  const bool was_laid_out = !graph_.operators.empty();
  if (!graph_.at_size || (move == Move::none && was_laid_out)) return reuse(inputs, move, sized);
  if (graph_.one_size) {
    try {
      return lay_out_afresh(inputs, sized);
    } catch (const SizeError&) {
      // Constants that were baked in for one size may still be made to follow.
      if (move != Move::any || !was_laid_out) throw;
    }
  }
  try {
    reuse(inputs, move, sized);
    if (premises_hold(sized, true)) return;
  } catch (const SizeError&) {
    if (premises_hold(sized, false)) throw;
  }
  lay_out_afresh(inputs, sized);
}

void PlannedGraph::reuse(const InputShapes& inputs, Move move, SizedGraph& sized) const {
  if (move != Move::any && !plan_.literal.empty()) {
    try {
      return infer(inputs, plan_.literal, move != Move::none, sized);
    } catch (const SizeError&) {
      // A file that computes no shapes may have had its axes opened by hand, with its constants left as they were.
      if (plan_.computes_shapes) throw;
    }
  }
  infer(inputs, plan_.operators, move != Move::none, sized);
}

void PlannedGraph::infer(const InputShapes& inputs, const std::vector<ShapePlan>& plans, bool moved,
                         SizedGraph& sized) const {
  sized.graph = &graph_;
  sized.own_graph.reset();
  sized.shapes = plan_.base.shapes;
  sized.roles = plan_.base.roles;
  sized.nests.resize(graph_.operators.size());
  sized.assumptions.clear();
  sized.caveats = graph_.caveats;
  sized.macs = 0;
  sized.folded_values.clear();
  sized.folded_starts.assign(graph_.tensors.size(), -1);

  LayerId layer = 0;
  std::vector<LayerId> idle;
  try {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const TensorId id = graph_.inputs[i];
      sized.shapes[id] = graph_.tensors[id].channels_first ? to_channels_last(inputs[i]) : inputs[i];
      if (inputs[i].elements() > limits::kTensorElements)
        throw InputError("the input is past the limit of {} elements", format_count(limits::kTensorElements));
    }
    for (const ShapePlan& plan : plans) {
      if (infer_operator(sized, layer, plan)) idle.push_back(layer);
      if (moved && plan.assumption) sized.assumptions.push_back(*plan.assumption);
      ++layer;
    }
  } catch (const InputError& error) {
    const Operator& op = graph_.operators[layer];
    const Operator* const guessed = guess_behind(sized, op.inputs);
    throw SizeError(layer, fmt::format("{} '{}' cannot work at this size: {}{}", op_name(op), op.name, error.what(),
                                       guessed != nullptr ? "; " + blame_guess(*guessed) : ""));
  }
  if (!graph_.literal_when_open) return;
  fold_empty_tensors(sized);
  for (const LayerId done : idle) {
    for (const TensorId output : graph_.operators[done].outputs) sized.roles[output] = TensorRole::folded;
  }
}

/// A pass that has not `finished` has not reached every value.
bool PlannedGraph::premises_hold(const SizedGraph& sized, bool finished) const {
  return std::ranges::all_of(graph_.premises, [&](const Premise& premise) {
    if (premise.axis >= 0) return static_cast<double>(sized.shapes[premise.tensor][premise.axis]) == premise.values[0];
    const KnownValues values(sized, premise.tensor);
    if (!values.known()) return !finished;
    bool same = values.size() == std::ssize(premise.values);
    for (int i = 0; same && i < values.size(); ++i) same = values.real(i) == premise.values[i];
    return same;
  });
}

void PlannedGraph::lay_out_afresh(const InputShapes& inputs, SizedGraph& sized) const {
  try {
    Graph graph = graph_.at_size(inputs);
    if (graph.operators.empty()) throw InputError("the model has no operators");
    graph.name = graph_.name;
    const auto planned = std::make_shared<const PlannedGraph>(std::move(graph), std::vector<std::string>());
    planned->reuse(inputs, Move::none, sized);
    sized.own_graph = {planned, &planned->graph_};
  } catch (const LimitError& error) {
    sized.graph = &graph_;
    throw SizeLimitError(kWholeModel, error.what());
  } catch (const InputError& error) {
    sized.graph = &graph_;
    throw SizeError(kWholeModel, error.what());
  }
}

}  // namespace ledge
