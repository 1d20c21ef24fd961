#include "analysis/vendor_check.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace ledge {
namespace {

constexpr Bytes kKiB = 1024;
constexpr std::int64_t kLastRuntime = 14;

struct VendorFigure {
  CheckedFigure check;
  std::int64_t (*predicted)(const Summary&);
  std::int64_t (*actual)(const CompiledModel&);
};

// The tolerances are those at which docs/explanation/accuracy.md gives the hit rates.
constexpr auto kVendorFigures = std::to_array<VendorFigure>({
    {{"parameters", true, 0.03, kKiB},
     [](const Summary& s) { return s.amounts.parameters(); },
     [](const CompiledModel& c) { return c.total().parameters(); }},
    {{"streamed", true, 0.25, 128 * kKiB},
     [](const Summary& s) { return s.amounts[Account::streamed_parameters]; },
     [](const CompiledModel& c) { return c.total().streamed_parameters; }},
    {{"instructions", true, 0.25, 0},
     [](const Summary& s) { return s.amounts[Account::instructions]; },
     [](const CompiledModel& c) { return c.total().instructions(); }},
    {{"activation_peak", true, 0.15, kKiB},
     [](const Summary& s) { return s.activation_peak_per_core; },
     [](const CompiledModel& c) { return c.total().activation_peak_per_core; }},
    {{"spill", true, 0.35, 16 * kKiB},
     [](const Summary& s) { return s.amounts[Account::spill]; },
     [](const CompiledModel& c) { return c.total().scratch; }},
    {{"compiled_file", true, 0.07, 0},
     [](const Summary& s) { return s.amounts.compiled_file(); },
     [](const CompiledModel& c) { return c.file_bytes; }},
    {{"host_operators", false, 0, 0},
     [](const Summary& s) -> std::int64_t { return s.host_operators; },
     [](const CompiledModel& c) { return c.host_operator_count(); }},
});

void apply_tolerance(std::string_view setting, std::vector<CheckedFigure>& figures) {
  const std::vector<std::string_view> parts = split(setting, "=");
  const std::string_view share = parts.back();
  const double percent = share.ends_with('%') ? to_number(trim(share, " %")).value_or(-1) : -1;
  if (parts.size() > 2 || !std::isfinite(percent) || percent < 0) {
    throw InputError("--tolerance {}: write a percentage such as 10%, or one for a figure: instructions=40%", setting);
  }
  std::span<CheckedFigure> chosen = figures;
  if (parts.size() == 2) {
    std::vector<std::string_view> names(figures.size());
    std::ranges::transform(figures, names.begin(), &CheckedFigure::name);
    chosen = chosen.subspan(choose_name("figure", parts.front(), names), 1);
  }
  for (CheckedFigure& figure : chosen) {
    figure.tolerance = percent / 100;
    figure.slack = 0;
  }
}

/// Our inputs must be those that the vendor compiled for.
SizeRequest size_of(const CompiledModel& compiled, const Model& model, SizeRequest size) {
  const Graph& graph = model.graph();
  if (compiled.inputs.size() != graph.inputs.size()) {
    throw InputError("{} has {} inputs and {} has {}; give the model that it was compiled from", compiled.name,
                     compiled.inputs.size(), graph.name, graph.inputs.size());
  }
  const bool asked = !size.inputs.empty() || size.width || size.height || size.batch || !size.dims.empty();
  if (asked || model.input_shapes(size) == compiled.inputs) return size;
  for (std::size_t i = 0; i < compiled.inputs.size(); ++i) {
    size.inputs.push_back(graph.tensors[graph.inputs[i]].name + "=" + to_string(compiled.inputs[i]));
  }
  return size;
}

}  // namespace

LinkTime link_time(const CompiledModel& compiled, const Hardware& hardware) {
  const auto at = [](Bytes bytes, double rate) {
    return rate > 0 ? checked_round(1e9 * static_cast<double>(bytes) / rate) : 0;
  };
  const double in = hardware.link.bytes_per_second;
  const double out = hardware.outbound_bytes_per_second();
  const CompiledCall total = compiled.total();
  return {.calls = checked_round(1e9 * hardware.host.call_seconds * static_cast<double>(compiled.calls.size())),
          .instructions = at(total.run_instructions, in),
          .inputs = at(total.input_transfer, in),
          .parameters = at(total.parameter_transfer, in),
          .scratch = at(total.scratch_reads, in) + at(total.scratch_writes, out),
          .outputs = at(total.output_transfer, out),
          .cache_load = at(total.cached_parameters + total.cache_instructions, in)};
}

bool CheckedFigure::holds() const {
  const std::int64_t difference = std::abs(predicted - actual);
  return difference <= slack || static_cast<double>(difference) <= tolerance * static_cast<double>(actual);
}

double CheckedFigure::relative_error() const {
  if (predicted == actual) return 0;
  return actual == 0 ? HUGE_VAL : static_cast<double>(predicted - actual) / static_cast<double>(actual);
}

bool VendorCheck::holds() const { return std::ranges::all_of(figures, &CheckedFigure::holds); }

bool VendorCheck::older_runtime() const { return min_runtime < kLastRuntime; }

std::vector<CheckedFigure> figures_to_check(std::span<const std::string> settings) {
  std::vector<CheckedFigure> figures(kVendorFigures.size());
  std::ranges::transform(kVendorFigures, figures.begin(), &VendorFigure::check);
  for (const std::string& setting : settings) {
    for (const std::string_view one : split(setting, ",")) apply_tolerance(one, figures);
  }
  return figures;
}

VendorCheck check_against(const Model& model, const CompiledModel& compiled, const SizeRequest& size,
                          const Hardware& hardware, RunOptions options, std::vector<CheckedFigure> figures) {
  options.compile.multiple_subgraphs |= compiled.calls.size() > 1;
  VendorCheck check{evaluate(model, size_of(compiled, model, size), hardware, options), compiled.name,
                    compiled.min_runtime, std::move(figures)};
  if (!check.evaluation.program.has_file()) {
    throw InputError("--against compares with an Edge TPU, and {} is none; use a coral preset", hardware.name);
  }
  const Summary summary = check.evaluation.summary();
  for (CheckedFigure& figure : check.figures) {
    const VendorFigure& source =
        *std::ranges::find(kVendorFigures, figure.name, [](const VendorFigure& f) { return f.check.name; });
    figure.predicted = source.predicted(summary);
    figure.actual = source.actual(compiled);
  }
  return check;
}

}  // namespace ledge
