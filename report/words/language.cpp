#include "report/words/language.hpp"

#include <algorithm>

#include "analysis/bound.hpp"
#include "report/text/table.hpp"
#include "report/words/causes.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

std::string bound_words(const Evaluation& evaluation) {
  const BusyTimes busy = busy_times(evaluation);
  return fmt::format("This step is {}-bound: moving {} to and from off-chip memory takes {}, and the compute takes {}.",
                     busy.link_bound() ? "memory" : "compute", format_bytes(evaluation.estimate.used.off_chip_bytes),
                     format_time(busy.link), format_time(busy.compute));
}

}  // namespace

std::string describe(const OtherWidth& width) {
  constexpr std::array<std::string_view, 3> kUses{"weights", "activations", "keys and values in the cache"};
  constexpr std::array<std::string_view, 3> kFlags{"--weights", "--activations", "--kv-cache"};
  return fmt::format(
      "The model's {} {} are priced at {} bits, not {}. To choose, use {} TYPE or the hardware's `bits`.",
      to_string(width.type), kUses[slot(width.use)], width.priced_bits, element_bits(width.type),
      kFlags[slot(width.use)]);
}

std::string dimensions_text(const SizedGraph& sized) {
  const Graph& graph = *sized.graph;
  if (std::ranges::none_of(graph.inputs, [&](TensorId id) { return graph.tensors[id].cache; })) return "";
  std::vector<std::string_view> named;
  std::string text;
  for (const TensorId id : graph.inputs) {
    const std::vector<std::string>& names = graph.tensors[id].axis_names;
    for (int axis = 0; axis < std::ssize(names); ++axis) {
      if (names[axis].empty() || std::ranges::count(named, names[axis]) > 0) continue;
      named.push_back(names[axis]);
      text += fmt::format("{}{}={}", text.empty() ? "" : ", ", names[axis], sized.file_shape(id)[axis]);
    }
  }
  return text;
}

double tokens_per_second(const Generation& generation) {
  return 1e9 * static_cast<double>(generation.batch) / static_cast<double>(generation.decode_latency);
}

std::string generation_text(const Evaluation& evaluation) {
  if (!evaluation.generation) return "";
  const Generation& phases = *evaluation.generation;
  std::string text =
      fmt::format("\nTime to the first token: {}, for {} after {} cached\n", format_time(phases.prefill_latency),
                  counted(phases.prompt_tokens, "new token"), format_count(phases.cached_tokens));
  if (phases.decode_latency > 0) {
    text += fmt::format("Tokens a second after that: {:.{}f}{}\n", tokens_per_second(phases),
                        tokens_per_second(phases) < 10 ? 3 : 1,
                        phases.batch > 1 ? fmt::format(", over a batch of {}", format_count(phases.batch)) : "");
  }
  const std::vector<Decision>& decisions = evaluation.program.decisions;
  if (const auto cache = std::ranges::find(decisions, Rule::kv_cache, &Decision::rule); cache != decisions.end())
    text += paragraph(bound_words(evaluation) + ' ' + describe(*cache, evaluation.sized), "  ");
  return text;
}

std::string describe_bounds(const Explanation& explanation) {
  return fmt::format("[{}] {} [{}] {}", side_name(explanation, false), bound_words(explanation.before->evaluation),
                     side_name(explanation, true), bound_words(explanation.after->evaluation));
}

}  // namespace ledge
