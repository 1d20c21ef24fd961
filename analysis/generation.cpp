#include "analysis/generation.hpp"

#include <algorithm>

#include "models/input_axes.hpp"
#include "models/language/attention.hpp"

namespace ledge {

std::optional<std::int64_t> dimension_of(const SizedGraph& sized, std::string_view name) {
  for (const TensorId id : sized.graph->inputs) {
    const std::vector<std::string>& names = sized.graph->tensors[id].axis_names;
    if (const auto axis = std::ranges::find(names, name); axis != names.end())
      return sized.file_shape(id)[static_cast<int>(axis - names.begin())];
  }
  return std::nullopt;
}

void add_generation(const Model& model, const RunOptions& options, Evaluation& evaluation) {
  const Graph& graph = evaluation.graph();
  const auto cache = std::ranges::find_if(graph.inputs, [&](TensorId id) { return graph.tensors[id].cache; });
  if (cache == graph.inputs.end()) return;
  const std::optional<std::int64_t> tokens = dimension_of(evaluation.sized, kTokensDimension);
  const std::optional<std::int64_t> context = dimension_of(evaluation.sized, kContextDimension);
  if (!tokens || !context) return;

  const Nanoseconds latency = evaluation.estimate.steady_latency();
  Generation& phases = evaluation.generation.emplace(
      Generation{*tokens, *context, evaluation.sized.shapes[*cache][0], latency, latency});
  if (*tokens == 1) return;

  // A mapping is for the shapes of one phase.
  RunOptions unpinned = options;
  unpinned.compile.mapping.reset();
  InputShapes inputs;
  for (const TensorId id : graph.inputs) inputs.push_back(evaluation.sized.file_shape(id));
  try {
    set_named(graph, kTokensDimension, 1, inputs);
    set_named(graph, kContextDimension, *context + *tokens, inputs);
    Compiler compiler;
    Evaluation next;
    evaluate(model, inputs, *evaluation.hardware, unpinned, compiler, next);
    phases.decode_latency = next.estimate.steady_latency();
  } catch (const InputError&) {
    phases.decode_latency = 0;  // That step cannot work, which is no fault of the one that was asked for.
  }
}

}  // namespace ledge
