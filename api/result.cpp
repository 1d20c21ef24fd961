#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/generation.hpp"
#include "analysis/names.hpp"
#include "analysis/profile.hpp"
#include "api/handles.hpp"
#include "report/estimate.hpp"
#include "report/words/language.hpp"
#include "report/words/rules.hpp"

namespace ledge::v1 {

struct Result::Data {
  Data(const Model& of, const Hardware& on, const SizeRequest& size, const Options& how);

  // The evaluation points into these two, and goes back to the model's pool, so it must be destroyed first.
  Model model;
  Hardware hardware;
  Pool<Evaluation>::Loan evaluation;
  Options options;
  Totals totals;
};

namespace {

/// Refuses what the command line would, in the same words.
std::optional<std::int64_t> checked_extent(std::string_view flag, std::optional<std::int64_t> extent) {
  if (!extent || (*extent >= 1 && *extent <= limits::kExtent)) return extent;
  return parse_extent(flag, std::to_string(*extent));
}

SizeRequest size_request(const Size& size) {
  SizeRequest request{.width = checked_extent("--width", size.width),
                      .height = checked_extent("--height", size.height),
                      .batch = checked_extent("--batch", size.batch)};
  for (const auto& [name, extent] : size.dims)
    request.dims.push_back({name, extent == 0 ? 0 : *checked_extent("--dim", extent)});
  for (const auto& [name, extents] : size.inputs) {
    request.inputs.push_back(fmt::format("{}{}{}", name, name.empty() ? "" : "=", fmt::join(extents, "x")));
  }
  return request;
}

Totals totals_of(const Summary& summary) {
  const Amounts& amounts = summary.amounts;
  return {.macs = summary.macs,
          .accelerator_operators = summary.accelerator_operators,
          .host_operators = summary.host_operators,
          .cached_parameter_bytes = amounts[Account::cached_parameters],
          .streamed_parameter_bytes = amounts[Account::streamed_parameters],
          .instruction_bytes = amounts[Account::instructions],
          .spill_bytes = amounts[Account::spill],
          .off_chip_bytes = summary.off_chip_bytes,
          .compiled_file_bytes = amounts.compiled_file(),
          .compute_cycles = summary.compute_cycles,
          .total_cycles = amounts[Account::cycles],
          .first_latency_ms = to_milliseconds(summary.first_latency),
          .steady_latency_ms = to_milliseconds(amounts[Account::latency_ns]),
          .energy_pj = summary.energy_pj,
          .area_mm2 = summary.area_mm2,
          .utilisation = summary.utilisation,
          .compiles = std::string(to_string(summary.compiles))};
}

Layer layer_of(const Evaluation& evaluation, LayerId id, const Amounts& amounts) {
  const Operator& op = evaluation.graph().operators[id];
  const Shape shape = op.outputs.empty() ? Shape{} : evaluation.sized.file_shape(op.outputs[0]);
  const Placement& placement = evaluation.program.placements[id];
  const bool on_host = placement.side == Side::host;
  const LayerEstimate& estimate = evaluation.estimate.layers[id];
  return {.name = op.name,
          .op = std::string(op_name(op)),
          .output_shape = std::vector<std::int64_t>(shape.begin(), shape.end()),
          .on_host = on_host,
          .host_reason = std::string(on_host ? to_string(placement.reason) : ""),
          .cycles = estimate.cycles(),
          .latency_ms = to_milliseconds(estimate.latency),
          .cached_parameter_bytes = amounts[Account::cached_parameters],
          .streamed_parameter_bytes = amounts[Account::streamed_parameters],
          .instruction_bytes = amounts[Account::instructions],
          .spill_bytes = amounts[Account::spill]};
}

Decision decision_of(const Evaluation& evaluation, const ledge::Decision& decision) {
  const Graph& graph = evaluation.graph();
  return {.layer = std::string(layer_name(graph, decision.layer)),
          .rule = std::string(to_string(decision.rule)),
          .tensor = decision.tensor == kNoTensor ? std::string() : graph.tensors[decision.tensor].name,
          .needed = decision.needed,
          .available = decision.available,
          .assumed = decision.assumed,
          .message = describe(decision, evaluation.sized)};
}

}  // namespace

Result::Data::Data(const Model& of, const Hardware& on, const SizeRequest& size, const Options& how)
    : model(of), hardware(on), evaluation(Handles::data(of).evaluations.borrow()), options(how) {
  const auto& loaded = Handles::data(of);
  ledge::evaluate(loaded.model, size, Handles::data(on).hardware, Handles::data(how).options,
                  *loaded.compilers.borrow(), *evaluation);
  totals = totals_of(evaluation->summary());
}

Result evaluate(const Model& model, const Hardware& hardware, const Size& size, const Options& options) {
  return publicly([&] { return Handles::make<Result>(model, hardware, size_request(size), options); });
}

const Totals& Result::totals() const { return data_->totals; }

std::vector<std::shared_ptr<const Layer>> Result::layers() const {
  const Evaluation& evaluation = *data_->evaluation;
  const std::vector<Amounts> amounts = amounts_by_layer(evaluation);
  std::vector<std::shared_ptr<const Layer>> all;
  all.reserve(amounts.size());
  for (LayerId id = 0; id < std::ssize(amounts); ++id) {
    all.push_back(std::make_shared<const Layer>(layer_of(evaluation, id, amounts[id])));
  }
  return all;
}

std::vector<std::shared_ptr<const Decision>> Result::decisions() const {
  const Evaluation& evaluation = *data_->evaluation;
  std::vector<std::shared_ptr<const Decision>> all;
  all.reserve(evaluation.program.decisions.size());
  for (const ledge::Decision& decision : evaluation.program.decisions) {
    all.push_back(std::make_shared<const Decision>(decision_of(evaluation, decision)));
  }
  return all;
}

std::vector<std::string> Result::assumptions() const {
  const Evaluation& evaluation = *data_->evaluation;
  const SizedGraph& sized = evaluation.sized;
  const std::vector<NotableRule> rules = assumed_rules(evaluation);
  std::vector<std::string> all;
  all.reserve(sized.assumptions.size() + rules.size());
  for (const ShapeAssumption& shape : sized.assumptions) all.push_back(describe(shape, sized));
  for (const NotableRule& rule : rules) all.push_back(describe(rule.largest, sized));
  for (const OtherWidth& width : other_widths(evaluation)) all.push_back(describe(width));
  return all;
}

std::vector<std::string> Result::warnings() const {
  std::vector<std::string> all = data_->hardware.warnings();
  const RunOptions& options = Handles::data(data_->options).options;
  std::ranges::copy(flag_warnings(*data_->evaluation->hardware, options), std::back_inserter(all));
  std::ranges::copy(data_->model.warnings(), std::back_inserter(all));
  return all;
}

const Evaluation& evaluation_of(const Result& result) { return *Handles::data(result).evaluation; }

std::string Result::json() const {
  return publicly([&] {
    if (!dimension_of(data_->evaluation->sized, "context")) return estimate_json(*data_->evaluation);
    Evaluation both_phases = *data_->evaluation;
    add_generation(Handles::data(data_->model).model, Handles::data(data_->options).options, both_phases);
    return estimate_json(both_phases);
  });
}

}  // namespace ledge::v1
