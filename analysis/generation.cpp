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

  // A mapping is for the shapes of one phase.
  RunOptions unpinned = options;
  unpinned.compile.mapping.reset();
  const auto latency_at = [&](std::int64_t fresh, std::int64_t cached) {
    if (fresh == *tokens && cached == *context) return evaluation.estimate.steady_latency();
    InputShapes inputs;
    for (const TensorId id : graph.inputs) inputs.push_back(evaluation.sized.file_shape(id));
    set_named(graph, kTokensDimension, fresh, inputs);
    set_named(graph, kContextDimension, cached, inputs);
    Compiler compiler;
    Evaluation other;
    evaluate(model, inputs, *evaluation.hardware, unpinned, compiler, other);
    return other.estimate.steady_latency();
  };
  const bool decodes = *tokens == 1 && *context > 0;
  Generation phases{.prompt_tokens = decodes ? *context : *tokens,
                    .cached_tokens = decodes ? 0 : *context,
                    .batch = evaluation.sized.shapes[*cache][0]};
  const auto try_latency = [&](std::int64_t fresh, std::int64_t cached) -> Nanoseconds {
    try {
      return latency_at(fresh, cached);
    } catch (const InputError&) {
      return 0;  // That phase is past a limit, which is no fault of the one that was asked for.
    }
  };
  phases.prefill_latency = try_latency(phases.prompt_tokens, phases.cached_tokens);
  phases.decode_latency = try_latency(1, phases.cached_tokens + phases.prompt_tokens);
  evaluation.generation = phases;
}

}  // namespace ledge
