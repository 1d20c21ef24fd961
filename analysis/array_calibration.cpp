#include "analysis/array_calibration.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "analysis/fitted_keys.hpp"
#include "analysis/robust_fit.hpp"
#include "compiler/mapping/mapping_faults.hpp"
#include "compiler/passes/tiled_layer.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostLayerFolds = 5;

/// The hardware of all rows with the same `set`. It stays where it is made, since its keys point into it.
class Variant {
 public:
  Variant(Hardware base, std::span<const Setting> settings, std::span<const FittedKey> fitted)
      : hardware_(std::move(base)) {
    apply_settings(settings, hardware_);
    check_hardware(hardware_);
    for (const FittedKey& key : fitted) fields_.push_back(numeric_field(hardware_, key.name));
  }
  Variant(const Variant&) = delete;
  Variant& operator=(const Variant&) = delete;

  const Hardware& hardware() const { return hardware_; }

  /// Throws InputError for a value out of range.
  void set(std::span<const double> values) {
    values_.resize(values.size(), -1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] == values_[i]) continue;
      fields_[i].set(format_quantity(values[i], fields_[i].unit));
      values_[i] = values[i];
    }
    check_hardware(hardware_);
  }

 private:
  Hardware hardware_;
  std::vector<Field> fields_;
  std::vector<double> values_;
};

struct TimedSample {
  const LayerTiming* timing = nullptr;
  const Hardware* hardware = nullptr;
  CompileOptions options;
  SizedGraph sized;
  Program program;
  std::size_t fold = 0;

  double measured_ms() const {
    return timing->cycles > 0 ? 1e3 * timing->cycles / hardware->clock_hz : timing->latency_ms;
  }
};

/// Each row is sized once. It is compiled when the fit settles, and when a count or a size changes, since those shape
/// a program. Costs in cycles and rates only change its timing.
class TimedLayers : public FitProblem {
 public:
  TimedLayers(std::span<const LayerTiming> timings, const Hardware& base, std::span<const FittedKey> keys)
      : keys_(keys) {
    std::map<std::string, const Hardware*> by_settings;
    std::map<std::string, std::size_t> layers;
    for (const LayerTiming& timing : timings) {
      TimedSample& sample = samples_.emplace_back(TimedSample{.timing = &timing});
      sample.options.mapping = timing.mapping;
      sample.fold = layers.emplace(timing.layer, layers.size()).first->second % kMostLayerFolds;
      std::string settings;
      for (const Setting& setting : timing.settings) settings += setting.key + '=' + setting.value.value_or("") + '\n';
      at_row(sample, [&] {
        const Hardware*& hardware = by_settings[settings];
        if (hardware == nullptr) hardware = &variants_.emplace_back(base, timing.settings, keys).hardware();
        sample.hardware = hardware;
        timing.model.resize(timing.model.input_shapes({}), sample.sized);
      });
    }
    folds = std::min(layers.size(), kMostLayerFolds);
  }

  bool log_errors(std::span<const double> values, std::vector<double>& errors) override {
    errors.clear();
    try {
      if (shapes_programs(values)) settle(values);
      for (Variant& variant : variants_) variant.set(values);
      for (TimedSample& sample : samples_) {
        if (sample.fold == left_out) continue;
        renew_commands(sample);
        errors.push_back(std::log(predicted_ms(sample) / sample.measured_ms()));
      }
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  void settle(std::span<const double> values) override {
    for (Variant& variant : variants_) variant.set(values);
    settled_.clear();
    for (TimedSample& sample : samples_) {
      at_row(sample, [&] { compiler_.compile(sample.sized, *sample.hardware, sample.options, sample.program); });
    }
    settled_.assign(values.begin(), values.end());
  }

  double predicted_ms(const TimedSample& sample) {
    simulate(sample.program, *sample.hardware, Engine::analytic, estimate_);
    return to_milliseconds(std::max<Nanoseconds>(estimate_.steady_latency(), 1));
  }

  const std::vector<TimedSample>& samples() const { return samples_; }

  std::size_t folds = 0;
  std::optional<std::size_t> left_out;

 private:
  bool shapes_programs(std::span<const double> values) const {
    if (settled_.empty() || samples_.front().hardware->mapping != MappingPolicy::search) return true;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (keys_[i].unknown.whole && values[i] != settled_[i]) return true;
    }
    return false;
  }

  /// A step carries the costs of its commands.
  static void renew_commands(TimedSample& sample) {
    if (sample.hardware->mapping != MappingPolicy::search) return;
    for (Step& step : sample.program.steps) {
      if (step.bands.count > 0) step.array = tiled_layer(sample.program, step, *sample.hardware).array;
    }
  }

  template <typename Work>
  static void at_row(const TimedSample& sample, const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      if (std::string_view(error.what()).starts_with(sample.timing->place)) throw;
      throw InputError("{}: {}", sample.timing->place, error.what());
    }
  }

  std::span<const FittedKey> keys_;
  std::deque<Variant> variants_;
  std::vector<TimedSample> samples_;
  std::vector<double> settled_;
  Compiler compiler_;
  Estimate estimate_;
};

/// A row that ran on the real array, and could not on this one, shows a fault in the description that no fit mends.
void warn_of_misfits(const std::vector<TimedSample>& samples, Loader& loader) {
  const auto on_host = [](const TimedSample& sample) { return sample.program.placements.front().side == Side::host; };
  if (const auto row = std::ranges::find_if(samples, on_host); row != samples.end()) {
    throw InputError("{}: {} leaves this layer to the host; see operators.supported", row->timing->place,
                     row->hardware->name);
  }
  std::vector<const TimedSample*> invalid;
  for (const TimedSample& sample : samples) {
    if (!sample.options.mapping) continue;
    const Pins pins = match_mapping({sample.sized, *sample.hardware, sample.options}, sample.program);
    if (!mapping_faults(sample.program, pins, *sample.hardware).empty()) invalid.push_back(&sample);
  }
  if (invalid.empty()) return;
  loader.warn(fmt::format("{}: `ledge check` would refuse this tiling on {}, and {} more; they are timed as written",
                          invalid.front()->timing->place, invalid.front()->hardware->name, invalid.size() - 1));
}

}  // namespace

Calibration calibrate_array(std::span<const LayerTiming> timings, std::span<const std::string> keys,
                            const Request& request) {
  const Hardware base = request.single_hardware();
  if (base.has_vendor_compiler()) {
    throw InputError("a table of layers fits an array, and {} is none; choose one with --config, such as gemmini",
                     base.name);
  }
  const std::vector<FittedKey> fitted_keys = keys_to_fit(keys, base, timings, *request.loader);
  std::vector<Unknown> unknowns;
  std::vector<double> start;
  for (const FittedKey& key : fitted_keys) {
    unknowns.push_back(key.unknown);
    start.push_back(key.unknown.start);
  }

  Calibration result{.base = request.config_names().front(), .settings = request.all_settings(), .of_layers = true};
  TimedLayers layers(timings, base, fitted_keys);
  const std::vector<TimedSample>& samples = layers.samples();
  layers.settle(start);
  warn_of_misfits(samples, *request.loader);
  for (const TimedSample& sample : samples) {
    const LayerTiming& timing = *sample.timing;
    result.rows.push_back(
        {timing.place, timing.layer, timing.layer, sample.measured_ms(), layers.predicted_ms(sample)});
  }

  const std::vector<double> values = fit_robustly(unknowns, layers);
  for (std::size_t row = 0; row < samples.size(); ++row) result.rows[row].fitted_ms = layers.predicted_ms(samples[row]);
  const std::vector<Determination> known = determinations(unknowns, values, layers);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<std::size_t> other = known[i].trades_with;
    result.constants.push_back({fitted_keys[i].name, fitted_keys[i].unit, start[i], values[i],
                                known[i].matters || values[i] != start[i], other ? fitted_keys[*other].name : ""});
  }

  for (std::size_t fold = 0; layers.folds > 1 && fold < layers.folds; ++fold) {
    layers.left_out = fold;
    fit_robustly(unknowns, layers);
    for (std::size_t row = 0; row < samples.size(); ++row) {
      if (samples[row].fold == fold) result.rows[row].left_out_ms = layers.predicted_ms(samples[row]);
    }
  }
  sum_up_errors(result);
  return result;
}

}  // namespace ledge
