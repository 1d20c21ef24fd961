#include <cmath>

#include "analysis/bound.hpp"
#include "analysis/profile.hpp"
#include "models/caveats.hpp"
#include "program/cost/memory_counts.hpp"
#include "report/engines.hpp"
#include "report/estimate.hpp"
#include "report/json/document.hpp"
#include "report/text/components.hpp"
#include "report/words/language.hpp"
#include "report/words/rules.hpp"
#include "sim/roofline.hpp"

namespace ledge {
namespace {

Json tensors_json(const Evaluation& evaluation, const std::vector<TensorId>& tensors) {
  Json list = Json::array();
  for (const TensorId id : tensors) {
    Json& tensor = list.emplace_back();
    tensor["name"] = evaluation.graph().tensors[id].name;
    tensor["shape"] = shape_json(evaluation.sized.file_shape(id));
    if (evaluation.sized.roles[id] == TensorRole::dynamic) tensor["dynamic"] = true;
  }
  return list;
}

Json accesses_json(const Accesses& accesses) {
  Json json;
  json["sram_input_reads"] = accesses.on_chip[slot(Operand::inputs)];
  json["sram_weight_reads"] = accesses.on_chip[slot(Operand::weights)];
  json["sram_output_writes"] = accesses.on_chip[slot(Operand::outputs)];
  json["dram_input_reads"] = accesses.off_chip[slot(Operand::inputs)];
  json["dram_weight_reads"] = accesses.off_chip[slot(Operand::weights)];
  json["dram_output_writes"] = accesses.off_chip[slot(Operand::outputs)];
  return json;
}

Json stalls_json(const std::array<Cycles, kStallCauseCount>& stalls) {
  Json json;
  for (std::size_t i = 0; i < stalls.size(); ++i) json[to_string(static_cast<StallCause>(i))] = stalls[i];
  return json;
}

Json roofline_json(const RooflinePoint& point) {
  return {{"macs", point.macs},
          {"off_chip_bytes", point.off_chip_bytes},
          {"macs_per_cycle", point.macs_per_cycle},
          {"roof_macs_per_cycle", point.roof_macs_per_cycle},
          {"bound", point.bound}};
}

Json memories_json(std::span<const MemoryCount> counts, const Hardware& hardware) {
  Json list = Json::array();
  for (const MemoryCount& count : counts) {
    list.push_back({{"name", count.memory == kOffChip ? "off_chip" : hardware.memories[count.memory].name},
                    {"operand", kOperandNames[slot(count.operand)]},
                    {"reads", std::llround(count.reads)},
                    {"fills", std::llround(count.fills)},
                    {"updates", std::llround(count.updates)}});
  }
  return list;
}

Json layer_json(const Evaluation& evaluation, LayerId layer, const Amounts& amounts, const RooflinePoint& point) {
  const Operator& op = evaluation.graph().operators[layer];
  const Placement& placement = evaluation.program.placements[layer];
  const LayerEstimate& estimate = evaluation.estimate.layers[layer];
  Json json;
  json["name"] = op.name;
  json["short_name"] = brief_name(op);
  json["op"] = op_name(op);
  json["output_shape"] = shape_json(op.outputs.empty() ? Shape{} : evaluation.sized.file_shape(op.outputs[0]));
  if (op.repeats > 1) json["repeats"] = op.repeats;
  json["placement"] = placement.side == Side::host ? "host" : "accelerator";
  if (placement.side == Side::host) json["reason"] = to_string(placement.reason);
  json["cycles"] = estimate.cycles();
  json["latency_ms"] = to_milliseconds(estimate.latency);
  Json& bytes = json["bytes"];
  bytes["cached_parameters"] = amounts[Account::cached_parameters];
  bytes["streamed_parameters"] = amounts[Account::streamed_parameters];
  bytes["instructions"] = amounts[Account::instructions];
  bytes["spill"] = amounts[Account::spill];
  json["stalls"] = stalls_json(estimate.stalls);
  if (point.macs > 0) json["roofline"] = roofline_json(point);
  json["accesses"] = accesses_json(estimate.accesses);
  return json;
}

Json decision_json(const Evaluation& evaluation, const Decision& decision) {
  Json json;
  json["layer"] = layer_name(evaluation.graph(), decision.layer);
  json["rule"] = to_string(decision.rule);
  if (decision.tensor != kNoTensor) json["tensor"] = evaluation.graph().tensors[decision.tensor].name;
  json["needed"] = decision.needed;
  json["available"] = decision.available;
  json["assumed"] = decision.assumed;
  json["message"] = describe(decision, evaluation.sized);
  return json;
}

Json assumptions_json(const Evaluation& evaluation) {
  Json list = Json::array();
  const auto add = [&](LayerId layer, const std::string& message) {
    list.push_back({{"layer", layer_name(evaluation.graph(), layer)}, {"message", message}});
  };
  for (const ShapeAssumption& shape : evaluation.sized.assumptions) add(shape.layer, describe(shape, evaluation.sized));
  for (const NotableRule& rule : assumed_rules(evaluation))
    add(rule.largest.layer, describe(rule.largest, evaluation.sized));
  for (const OtherWidth& width : other_widths(evaluation)) add(width.layer, describe(width));
  return list;
}

Json caveats_json(const Evaluation& evaluation) {
  Json list = Json::array();
  for (const CaveatNote& note : caveat_notes(evaluation.sized)) {
    list.push_back(
        {{"kind", note.kind}, {"layer", layer_name(evaluation.graph(), note.layer)}, {"message", note.message}});
  }
  return list;
}

void add_components(const Evaluation& evaluation, Json& json) {
  for (const Component& part : named_components(evaluation)) {
    json["components"].push_back({{"name", part.name},
                                  {"energy_pj", part.energy_pj},
                                  {"area_mm2", part.area_mm2},
                                  {"leakage_mw", 1e3 * part.leakage_watts}});
  }
}

void add_latency_parts(const Evaluation& evaluation, Json& latency) {
  latency["compute"] = to_milliseconds(evaluation.estimate.compute_time);
  latency["link"] = to_milliseconds(evaluation.estimate.link_time);
  latency["host"] = to_milliseconds(evaluation.estimate.host_time);
  if (const LatencyBand band = latency_band(evaluation); band.low != band.high) {
    latency["steady_low"] = to_milliseconds(band.low);
    latency["steady_high"] = to_milliseconds(band.high);
  }
}

void add_phases(const Evaluation& evaluation, Json& json) {
  if (!evaluation.generation) return;
  const Generation& phases = *evaluation.generation;
  Json& generation = json["generation"];
  generation["prompt_tokens"] = phases.prompt_tokens;
  generation["cached_tokens"] = phases.cached_tokens;
  if (phases.prefill_latency > 0) generation["time_to_first_token_ms"] = to_milliseconds(phases.prefill_latency);
  if (phases.decode_latency > 0) generation["tokens_per_second"] = tokens_per_second(phases);
  if (evaluation.program.subgraphs > 0) json["bound"] = busy_times(evaluation).link_bound() ? "link" : "compute";
}

/// All but the lists of layers and decisions.
Json totals_json(const Evaluation& evaluation) {
  const Graph& graph = evaluation.graph();
  const Program& program = evaluation.program;
  Json json = new_document();
  json["model"] = graph.name;
  json["config"] = evaluation.hardware->name;
  json["caveats"] = caveats_json(evaluation);
  json["inputs"] = tensors_json(evaluation, graph.inputs);
  json["outputs"] = tensors_json(evaluation, graph.outputs);
  const Summary summary = evaluation.summary();
  json.update(summary_json(summary));
  json["bytes"]["cache_remaining"] = program.parameter_cache.value_or(ParameterCache{}).remaining_bytes;
  add_latency_parts(evaluation, json["latency_ms"]);
  json["frames_per_second"] = frames_per_second(evaluation.estimate.steady_latency());
  add_phases(evaluation, json);
  for (const Metric& metric : all_metrics()) {
    if (metric.has(kDetailedJsonOnly) || metric.has(kEstimateJsonOnly)) add_metric(metric, summary, json);
  }
  json["stalls"] = stalls_json(total_stalls(evaluation.estimate));
  add_components(evaluation, json);
  json["subgraphs"] = program.subgraphs;
  if (program.verdict.compiles != Compiles::likely)
    json["compiles_cause"] = decision_json(evaluation, program.verdict.cause);
  json["assumptions"] = assumptions_json(evaluation);
  return json;
}

std::array<LongList, 2> long_lists(const Evaluation& evaluation) {
  const Program& program = evaluation.program;
  const auto layer = [&evaluation, amounts = amounts_by_layer(evaluation),
                      points = roofline(program, *evaluation.hardware, evaluation.estimate),
                      counts = memory_counts(program, *evaluation.hardware)](std::size_t i) {
    Json json = layer_json(evaluation, static_cast<LayerId>(i), amounts[i], points[i]);
    json["memories"] = memories_json(counts[i], *evaluation.hardware);
    return json;
  };
  const auto decision = [&](std::size_t i) { return decision_json(evaluation, program.decisions[i]); };
  return {{{"layers", evaluation.graph().operators.size(), layer}, {"decisions", program.decisions.size(), decision}}};
}

}  // namespace

Json evaluation_json(const Evaluation& evaluation) {
  Json json = totals_json(evaluation);
  for (const LongList& list : long_lists(evaluation)) {
    Json& items = json[list.key] = Json::array();
    for (std::size_t i = 0; i < list.size; ++i) items.push_back(list.item(i));
  }
  return json;
}

std::string estimate_json(const Evaluation& evaluation) {
  return to_text(totals_json(evaluation), long_lists(evaluation));
}

}  // namespace ledge
