#include <algorithm>
#include <numeric>

#include "analysis/profile.hpp"
#include "report/engines.hpp"
#include "report/estimate.hpp"
#include "report/text/components.hpp"
#include "report/text/table.hpp"
#include "report/words/language.hpp"
#include "report/words/names.hpp"
#include "report/words/remarks.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kListedLayers = 8;

void add_operator_rows(const Summary& summary, Table& table) {
  table.add({"Operators on the accelerator", format_count(summary.accelerator_operators)});
  table.add({"Operators on the host", format_count(summary.host_operators)});
}

/// For a chip that keeps its parameters between inferences.
std::string cache_section(const Evaluation& evaluation) {
  const Summary summary = evaluation.summary();
  Table table("lr");
  table.add({"On-chip memory used for caching parameters", format_bytes(summary.amounts[Account::cached_parameters])});
  table.add({"On-chip memory remaining",
             format_bytes(evaluation.program.parameter_cache.value_or(ParameterCache{}).remaining_bytes)});
  table.add(
      {"Off-chip memory used for streaming parameters", format_bytes(summary.amounts[Account::streamed_parameters])});
  add_operator_rows(summary, table);
  table.add({"Compiled file", format_bytes(summary.amounts.compiled_file())});
  table.add({"Instructions, sent with every inference", format_bytes(summary.amounts[Account::instructions])});
  table.add({"Activations in the fullest core", format_bytes(summary.activation_peak_per_core)});
  table.add({"Activations spilled off chip", format_bytes(summary.amounts[Account::spill])});
  // The vendor's compiler reports success even when it maps nothing.
  const bool idle = evaluation.program.subgraphs == 0 && summary.compiles == Compiles::likely;
  table.add({"Compiles", idle ? "but nothing runs on the chip" : replace_all(to_string(summary.compiles), "_", " ")});
  return table.render();
}

std::string array_section(const Evaluation& evaluation) {
  const Summary summary = evaluation.summary();
  Table table("lr");
  add_operator_rows(summary, table);
  table.add({"Multiply-accumulates", format_count(summary.macs)});
  table.add({"Cycles of compute", format_count(summary.compute_cycles)});
  table.add({"Cycles with stalls", format_count(summary.amounts[Account::cycles])});
  table.add({"Off-chip traffic", format_bytes(summary.off_chip_bytes)});
  if (evaluation.hardware->keep_parameters) {
    table.add({"Parameters cached on chip", format_bytes(summary.amounts[Account::cached_parameters])});
    table.add({"Parameters streamed", format_bytes(summary.amounts[Account::streamed_parameters])});
  }
  table.add({"Array utilisation", fmt::format("{:.1f}%", 100 * evaluation.summary().utilisation)});
  return table.render();
}

std::string latency_section(const Evaluation& evaluation) {
  const Estimate& estimate = evaluation.estimate;
  std::string text = fmt::format("\nLatency: {}", format_time(estimate.steady_latency()));
  if (const LatencyBand band = latency_band(evaluation); band.low != band.high) {
    text += fmt::format(" (expect {} to {})", format_time(band.low), format_time(band.high));
  }
  if (estimate.first_latency != estimate.steady_latency()) {
    text += fmt::format("; the first inference takes {}", format_time(estimate.first_latency));
  }
  if (evaluation.program.has_file()) {
    text += fmt::format("\nThat is {} frames a second, with the chip at {}", format_rate(estimate.steady_latency()),
                        format_quantity(evaluation.hardware->clock_hz, Unit::hertz));
  }
  Table table("lr");
  table.add({"compute on the chip", format_time(estimate.compute_time)});
  table.add({"waiting for transfers", format_time(estimate.link_time)});
  table.add({"compute on the host", format_time(estimate.host_time)});
  return text + '\n' + table.render();
}

std::string layers_section(const Evaluation& evaluation, bool all_layers) {
  const Graph& graph = evaluation.graph();
  std::vector<LayerId> layers(graph.operators.size());
  std::iota(layers.begin(), layers.end(), 0);
  if (!all_layers) layers = costliest_layers(evaluation, kListedLayers);
  if (layers.empty()) return "";

  const std::vector<Amounts> amounts = amounts_by_layer(evaluation);
  Table table("llllrrr");
  table.add({"layer", "operator", "output", "runs on", "parameters", "cycles", "time"});
  for (const LayerId layer : layers) {
    const Operator& op = graph.operators[layer];
    const LayerEstimate& estimate = evaluation.estimate.layers[layer];
    table.add(
        {layer_label(graph, layer) + (op.repeats > 1 ? fmt::format(" x{}", op.repeats) : ""), std::string(op_name(op)),
         op.outputs.empty() ? "" : to_string(evaluation.sized.file_shape(op.outputs[0])),
         evaluation.program.placements[layer].side == Side::host ? "host" : "chip",
         format_bytes(amounts[layer].parameters()), format_count(estimate.cycles()), format_time(estimate.latency)});
  }
  return (all_layers ? "\nLayers\n" : "\nSlowest layers, with the time of their transfers\n") + table.render();
}

std::string verdict_section(const Evaluation& evaluation) {
  const bool fails = evaluation.program.verdict.compiles == Compiles::fails;
  return section(fails ? "The vendor's compiler is expected to fail" : "The vendor's compiler may fail",
                 items(doubt_remarks(evaluation)));
}

std::string caveats_section(const Evaluation& evaluation) {
  const Remarks caveats = caveat_remarks(evaluation);
  return caveats.empty() ? "" : "These figures may be wrong\n" + items(caveats) + '\n';
}

}  // namespace

std::string evaluation_title(const Evaluation& evaluation) {
  constexpr std::size_t kMostInputsShown = 4;
  const Graph& graph = evaluation.graph();
  std::string shapes = dimensions_text(evaluation.sized);
  if (!shapes.empty()) {
    shapes.insert(0, " at ");
  } else if (graph.inputs.size() <= kMostInputsShown) {
    for (const TensorId input : graph.inputs) {
      shapes += (shapes.empty() ? " at " : ", ") + to_string(evaluation.sized.file_shape(input));
    }
  }
  return printable(fmt::format("{}{} on {}", graph.name, shapes, evaluation.hardware->name));
}

std::string estimate_text(const Evaluation& evaluation, bool all_layers) {
  const bool caches = evaluation.program.has_file();
  std::string text = evaluation_title(evaluation) + "\n\n" + caveats_section(evaluation);
  text += caches ? cache_section(evaluation) : array_section(evaluation);
  text += verdict_section(evaluation);
  text += latency_section(evaluation);
  if (!caches) text += bounds_text(evaluation);
  text += generation_text(evaluation);
  if (!caches) text += components_text(evaluation);
  text += layers_section(evaluation, all_layers);
  if (evaluation.engine == Engine::systemc) text += stalls_text(evaluation, all_layers);
  text += section("Left on the host (`ledge advise` says what would help)",
                  items(blocker_remarks(diagnose(evaluation), evaluation)));
  const Remarks costs = cost_remarks(evaluation);
  Remarks assumptions = assumption_remarks(evaluation);
  // A cost that rests on an assumption says so itself.
  std::erase_if(assumptions, [&](const std::string& assumption) {
    return std::ranges::any_of(costs, [&](const std::string& cost) { return cost.starts_with(assumption); });
  });
  return text + section("What costs extra", items(costs)) + section("Assumed", items(assumptions));
}

}  // namespace ledge
