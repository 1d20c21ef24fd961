#include "analysis/metrics.hpp"

#include <array>
#include <type_traits>

namespace ledge {
namespace {

template <auto pointer>
constexpr MetricField member() {
  using Stored = std::remove_cvref_t<decltype(Summary{}.*pointer)>;
  using Value = std::conditional_t<std::is_integral_v<Stored>, std::int64_t, double>;
  return {[](const Summary& s) { return MetricValue(Value{s.*pointer}); },
          [](Summary& s, MetricValue value) { s.*pointer = static_cast<Stored>(std::get<Value>(value)); }};
}

template <Account booked>
constexpr MetricField account() {
  return {[](const Summary& s) { return MetricValue(s.amounts[booked]); },
          [](Summary& s, MetricValue value) { s.amounts[booked] = std::get<std::int64_t>(value); }};
}

/// The file's overhead has no column. It is what remains once the parameters and instructions have been restored.
constexpr MetricField compiled_file() {
  return {[](const Summary& s) { return MetricValue(s.amounts.compiled_file()); },
          [](Summary& s, MetricValue value) {
            s.amounts[Account::file_overhead] += std::get<std::int64_t>(value) - s.amounts.compiled_file();
          }};
}

// A new metric goes at the end: the files of an earlier release hold the first so many.
constexpr auto kMetrics = std::to_array<Metric>({
    {"macs", "macs", "macs", Unit::none, member<&Summary::macs>(), kWantedHigh | kOffPage},
    {"accelerator_operators", "accelerator_operators", "operators.accelerator", Unit::none,
     member<&Summary::accelerator_operators>(), kWantedHigh | kOffPage},
    {"host_operators", "host_operators", "operators.host", Unit::none, member<&Summary::host_operators>()},
    {"cached_parameters", "cached_parameters", "bytes.cached_parameters", Unit::bytes,
     account<Account::cached_parameters>()},
    {"streamed_parameters", "streamed_parameters", "bytes.streamed_parameters", Unit::bytes,
     account<Account::streamed_parameters>()},
    {"instructions", "instructions", "bytes.instructions", Unit::bytes, account<Account::instructions>()},
    {"spill", "spill", "bytes.spill", Unit::bytes, account<Account::spill>()},
    {"activation_peak_per_tile", "activation_peak_per_tile", "bytes.activation_peak_per_tile", Unit::bytes,
     member<&Summary::activation_peak_per_core>(), kOffPage},
    {"compiled_file", "compiled_file", "bytes.compiled_file", Unit::bytes, compiled_file(), kOffPage},
    {"off_chip_bytes", "off_chip_bytes", "bytes.off_chip", Unit::bytes, member<&Summary::off_chip_bytes>(),
     kOffPage | kEstimateJsonOnly},
    {"compute_cycles", "compute_cycles", "cycles.compute", Unit::none, member<&Summary::compute_cycles>(), kOffPage},
    {"cycles", "total_cycles", "cycles.total", Unit::none, account<Account::cycles>(), kOffPage},
    {"first_latency", "first_latency_ms", "latency_ms.first", Unit::seconds, member<&Summary::first_latency>(),
     kOffPage},
    {"latency", "latency_ms", "latency_ms.steady", Unit::seconds, account<Account::latency_ns>()},
    {"energy", "energy_pj", "energy_pj", Unit::picojoules, member<&Summary::energy_pj>()},
    {"area", "area_mm2", "area_mm2", Unit::square_millimetres, member<&Summary::area_mm2>()},
    {"utilisation", "utilisation", "utilisation", Unit::none, member<&Summary::utilisation>(),
     kWantedHigh | kShare | kDetailedJsonOnly},
    {"leakage", "leakage_mw", "leakage_mw", Unit::watts, member<&Summary::leakage_mw>(), kOffPage | kDetailedJsonOnly},
});

}  // namespace

double Metric::of(const Summary& summary) const {
  const double value = std::visit([](auto number) { return static_cast<double>(number); }, field.read(summary));
  if (unit == Unit::watts) return value / 1e3;  // It is held and written in milliwatts.
  return unit == Unit::seconds ? value / 1e9 : value;
}

std::span<const Metric> all_metrics() { return kMetrics; }

}  // namespace ledge
