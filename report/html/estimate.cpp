#include "report/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/profile.hpp"
#include "report/html.hpp"
#include "report/html/page.hpp"
#include "report/words/language.hpp"
#include "report/words/names.hpp"
#include "report/words/remarks.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"
#include "sim/roofline.hpp"

namespace ledge {
namespace {

Json costs_data(const LayerTime& time, const Amounts& amounts) {
  Json data;
  data["compute"] = time.compute;
  data["link"] = time.link;
  data["host"] = time.host;
  data["cycles"] = amounts[Account::cycles];
  data["cached"] = amounts[Account::cached_parameters];
  data["streamed"] = amounts[Account::streamed_parameters];
  data["instructions"] = amounts[Account::instructions];
  data["spill"] = amounts[Account::spill];
  return data;
}

std::string bound_words(const LayerTime& time, const RooflinePoint& point) {
  if (time.host > 0) return "the host";
  if (!point.starved) return "compute";
  if (!point.link_bound) return fmt::format("the memory {}", point.bound);
  return point.bound == "link" ? "transfers" : fmt::format("transfers over {}", point.bound);
}

/// For each layer, those that make the tensors which it reads at run time.
std::vector<std::vector<LayerId>> layers_read(const SizedGraph& sized) {
  const Graph& graph = *sized.graph;
  std::vector<LayerId> makers(graph.tensors.size(), kWholeModel);
  std::vector<std::vector<LayerId>> reads(graph.operators.size());
  for (LayerId layer = 0; layer < std::ssize(reads); ++layer) {
    for (const TensorId input : graph.operators[layer].inputs) {
      if (input != kNoTensor && makers[input] != kWholeModel) reads[layer].push_back(makers[input]);
    }
    for (const TensorId output : graph.operators[layer].outputs) {
      const TensorRole role = sized.roles[output];
      if (role != TensorRole::constant && role != TensorRole::folded) makers[output] = layer;
    }
  }
  return reads;
}

/// For each layer, a sentence on each choice that was made for it. Those that nearly every layer shares say nothing.
std::vector<Remarks> choices_by_layer(const Evaluation& evaluation) {
  std::vector<Remarks> choices(evaluation.graph().operators.size());
  for (const Decision& decision : evaluation.program.decisions) {
    const bool usual =
        decision.choice == Choice::tiled || (decision.choice == Choice::cached && decision.rule != Rule::held_weights);
    if (decision.layer != kWholeModel && !usual)
      choices[decision.layer].push_back(describe(decision, evaluation.sized));
  }
  return choices;
}

void add_layers(const Evaluation& evaluation, Json& data) {
  const Program& program = evaluation.program;
  const std::vector<Amounts> amounts = amounts_by_layer(evaluation);
  const std::vector<LayerTime> times = times_by_layer(evaluation);
  const std::vector<RooflinePoint> points = roofline(program, *evaluation.hardware, evaluation.estimate);
  const std::vector<std::vector<LayerId>> reads = layers_read(evaluation.sized);
  const std::vector<Remarks> choices = choices_by_layer(evaluation);
  std::vector<const Step*> steps(amounts.size());
  for (const Step& step : program.steps) steps[step.layer] = &step;

  Amounts rest = evaluation.summary().amounts;
  Json layers = Json::array();
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    const Operator& op = evaluation.graph().operators[i];
    const bool on_host = program.placements[i].side == Side::host;
    const LayerEstimate& estimate = evaluation.estimate.layers[i];
    Json& layer = layers.emplace_back(costs_data(times[i], amounts[i]));
    layer["name"] = brief_name(op);
    if (!op.short_name.empty()) layer["fullName"] = op.name;
    layer["op"] = op_name(op);
    if (op.repeats > 1) layer["repeats"] = op.repeats;
    layer["shape"] = op.outputs.empty() ? "" : to_string(evaluation.sized.file_shape(op.outputs[0]));
    layer["place"] = on_host ? "host" : steps[i] != nullptr ? "chip" : "folded";
    if (steps[i] != nullptr && steps[i]->rides) layer["rides"] = true;
    if (!choices[i].empty()) layer["choices"] = choices[i];
    if (estimate.latency > 0) layer["bound"] = bound_words(times[i], points[i]);
    if (on_host || estimate.latency > 0)
      layer["cause"] = label(on_host ? program.placements[i].reason : times[i].costliest);
    layer["reads"] = reads[i];
    for (std::size_t account = 0; account < kAccountCount; ++account)
      rest.values[account] -= amounts[i].values[account];
  }
  data["layers"] = std::move(layers);
  data["wholeModel"] = costs_data({.link = rest[Account::latency_ns]}, rest);
}

/// What one band holds: "4 rows", or "1 group × 512 rows × 1024 keys". Empty where the vendor's compiler cuts it.
std::string band_words(const BandCut& cut) {
  constexpr ByBandAxis<std::string_view> kNouns{"group", "image", "column", "row", "key"};
  std::vector<std::string> sides;
  for (const BandAxis axis : kBandAxes) {
    if (cut.cuts(axis)) sides.push_back(counted(cut.size[slot(axis)], kNouns[slot(axis)]));
  }
  return fmt::format("{}", fmt::join(sides, " × "));
}

void add_schedule(const Program& program, Json& data) {
  Json steps = Json::array();
  for (const Step& step : program.steps) steps.push_back(step.layer);
  Json stages = Json::array();
  for (const Stage& stage : program.stages) {
    if (stage.steps.count < 2 && stage.bands < 2) continue;
    stages.push_back({{"first", stage.steps.first},
                      {"last", stage.steps.end() - 1},
                      {"bands", stage.bands},
                      {"band", band_words(program.cut_of(stage))}});
  }
  data["steps"] = std::move(steps);
  data["stages"] = std::move(stages);
}

Json time_data(const Evaluation& evaluation) {
  const Estimate& estimate = evaluation.estimate;
  const LatencyBand band = latency_band(evaluation);
  return {{"steady", estimate.steady_latency()},
          {"first", estimate.first_latency},
          {"low", band.low},
          {"high", band.high},
          {"compute", estimate.compute_time},
          {"link", estimate.link_time},
          {"host", estimate.host_time}};
}

Json figures_data(const Evaluation& evaluation) {
  Json figures = Json::array();
  for (const PageFigure& figure : page_figures(evaluation)) {
    if (figure.value != 0) figures.push_back({{"name", figure.name}, {"unit", figure.unit}, {"value", figure.value}});
  }
  return figures;
}

Json causes_data(const Evaluation& evaluation) {
  Json causes = Json::array();
  for (const RuleShare& share : shares_by_rule(evaluation)) {
    const std::string where = share.layer == kWholeModel ? "" : operator_and_layer(evaluation.graph(), share.layer);
    causes.push_back({{"rule", label(share.rule)}, {"where", where}, {"time", share.time}, {"file", share.file_bytes}});
  }
  return causes;
}

Json remarks_data(const Evaluation& evaluation) {
  Json lists = Json::array();
  const auto add = [&](std::string_view title, const Remarks& remarks) {
    if (!remarks.empty()) lists.push_back({{"title", title}, {"items", remarks}});
  };
  const std::vector<Decision>& decisions = evaluation.program.decisions;
  if (const auto cache = std::ranges::find(decisions, Rule::kv_cache, &Decision::rule); cache != decisions.end())
    add("The cache of keys and values", {describe(*cache, evaluation.sized)});
  add("What costs extra", cost_remarks(evaluation));
  add("Assumed", assumption_remarks(evaluation));
  return lists;
}

}  // namespace

std::vector<PageFigure> page_figures(const Evaluation& evaluation) {
  const Summary summary = evaluation.summary();
  const bool has_file = evaluation.program.has_file();
  const bool keeps = has_file || evaluation.hardware->keep_parameters;
  const auto only = [](bool applies, auto value) { return applies ? static_cast<double>(value) : 0.0; };
  const Amounts& amounts = summary.amounts;
  const Generation phases = evaluation.generation.value_or(Generation{});
  return {{"To the first token", "nanoseconds", only(true, phases.prefill_latency)},
          {"Tokens a second", "count", phases.decode_latency > 0 ? tokens_per_second(phases) : 0},
          {"Compiled file", "bytes", only(has_file, amounts.compiled_file())},
          {"Weights cached", "bytes", only(keeps, amounts[Account::cached_parameters])},
          {"Weights streamed", "bytes", only(keeps, amounts[Account::streamed_parameters])},
          {"Instructions", "bytes", only(has_file, amounts[Account::instructions])},
          {"Activations spilled", "bytes", only(true, amounts[Account::spill])},
          {"Host operators", "count", only(true, summary.host_operators)},
          {"Off-chip traffic", "bytes", only(!has_file, summary.off_chip_bytes)},
          {"Energy", "picojoules", summary.energy_pj},
          {"Area", "square_millimetres", summary.area_mm2},
          {"Leakage", "watts", only(!has_file, summary.leakage_mw / 1e3)},
          {"Array utilisation", "share", summary.utilisation},
          {"Multiply-accumulates", "count", only(true, summary.macs)},
          {"Cycles", "count", only(true, amounts[Account::cycles])}};
}

Json parts_data(std::span<const Component> parts) {
  Json list = Json::array();
  for (const Component& part : parts)
    list.push_back({{"name", part.name}, {"energy", part.energy_pj}, {"area", part.area_mm2}});
  return list;
}

Json estimate_data(const Evaluation& evaluation) {
  const bool vendor = evaluation.hardware->has_vendor_compiler();
  Json data;
  data["kind"] = "estimate";
  data["title"] = evaluation_title(evaluation);
  data["hardware"] = evaluation.hardware->name;
  data["compiles"] = vendor ? Json(to_string(evaluation.program.verdict.compiles)) : Json();
  data["doubts"] = doubt_remarks(evaluation);
  data["blockers"] = blocker_remarks(diagnose(evaluation), evaluation);
  data["caveats"] = caveat_remarks(evaluation);
  data["time"] = time_data(evaluation);
  data["figures"] = figures_data(evaluation);
  data["causes"] = causes_data(evaluation);
  data["remarks"] = remarks_data(evaluation);
  data["parts"] = vendor ? Json::array() : parts_data(named_components(evaluation));
  add_schedule(evaluation.program, data);
  data["memories"] = memories_data(evaluation);
  add_layers(evaluation, data);
  return data;
}

std::string estimate_html(const Evaluation& evaluation) { return render_page(page_text(estimate_data(evaluation))); }

}  // namespace ledge
