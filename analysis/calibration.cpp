// Latency is piecewise linear in the constants, since streaming hides behind compute. So the fit is Gauss-Newton on
// logarithms, which also keeps every constant positive and weighs all rows alike.
#include "analysis/calibration.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>

namespace ledge {
namespace {

constexpr int kConstants = 5;
constexpr std::size_t kMostFolds = 10;
constexpr double kLeastInfluence = 0.1;  // The share of some row's latency that a constant must carry to be fitted.
constexpr double kLatencyOutlier = 0.1;  // Past this relative error, a row weighs no more (Huber).
constexpr double kPresetPrior = 1e-3;    // The pull back to the preset, which settles what the rows leave open.

using Constants = Eigen::Matrix<double, kConstants, 1>;  // As logarithms.
using Square = Eigen::Matrix<double, kConstants, kConstants>;

constexpr std::array<std::pair<std::string_view, Unit>, kConstants> kKeys{
    {{"host.call_overhead", Unit::seconds},
     {"link.bandwidth", Unit::bytes_per_second},
     {"link.output_bandwidth", Unit::bytes_per_second},
     {"host.macs_per_second", Unit::none},
     {"host.bandwidth", Unit::bytes_per_second}}};

std::array<double*, kConstants> constants_of(Hardware& hardware) {
  return {&hardware.host.call_seconds, &hardware.link.bytes_per_second, &hardware.link.output_bytes_per_second,
          &hardware.host.macs_per_second, &hardware.host.bytes_per_second};
}

/// One measurement, compiled once: the fitted constants change only its timing.
struct Sample {
  Hardware hardware;
  Program program;
  double measured_ms = 0;
  std::size_t fold = 0;
};

class Fitter {
 public:
  Fitter(std::vector<Sample> samples, Constants start) : samples_(std::move(samples)), start_(std::move(start)) {}

  double latency_ms(std::size_t row, const Constants& constants) {
    Sample& sample = samples_[row];
    const auto fields = constants_of(sample.hardware);
    for (int i = 0; i < kConstants; ++i) *fields.at(i) = std::exp(constants[i]);
    simulate(sample.program, sample.hardware, Engine::analytic, estimate_);
    return to_milliseconds(std::max<Nanoseconds>(estimate_.steady_latency(), 1));
  }

  /// Fits on all folds but `left_out`.
  Constants fit(std::optional<std::size_t> left_out) {
    constexpr int kRounds = 25;
    Constants constants = start_;
    Constants influence = Constants::Zero();
    for (int round = 0; round < kRounds; ++round) {
      Square normal = kPresetPrior * Square::Identity();
      Constants pull = kPresetPrior * (start_ - constants);
      for (std::size_t row = 0; row < samples_.size(); ++row) {
        if (samples_[row].fold == left_out) continue;
        const double predicted = latency_ms(row, constants);
        const Constants slopes = slopes_at(row, constants, predicted);
        const double error = std::log(samples_[row].measured_ms / predicted);
        const double weight = kLatencyOutlier / std::max(kLatencyOutlier, std::abs(error));
        normal += weight * slopes * slopes.transpose();
        pull += weight * error * slopes;
        influence = influence.cwiseMax(slopes.cwiseAbs());
      }
      for (int i = 0; i < kConstants; ++i) {
        if (influence[i] >= kLeastInfluence) continue;
        normal.row(i).setZero();
        normal.col(i).setZero();
        normal(i, i) = 1;
        pull[i] = 0;
      }
      const Constants step = normal.ldlt().solve(pull);
      const double length = step.cwiseAbs().maxCoeff();
      constants += step / std::max(1.0, 2 * length);
      if (length < 1e-4) break;
    }
    return constants;
  }

 private:
  Constants slopes_at(std::size_t row, const Constants& constants, double predicted) {
    constexpr double kNudge = 0.02;
    Constants slopes;
    for (int i = 0; i < kConstants; ++i) {
      slopes[i] = std::log(latency_ms(row, constants + kNudge * Constants::Unit(i)) / predicted) / kNudge;
    }
    return slopes;
  }

  std::vector<Sample> samples_;
  Constants start_;
  Estimate estimate_;
};

Constants starting_point(Hardware hardware) {
  if (hardware.link.bytes_per_second == 0) {
    throw InputError("{}: link.bandwidth is unlimited; --set a rate for the fit to start from", hardware.name);
  }
  constexpr double kLeastOverhead = 1e-5;
  hardware.link.output_bytes_per_second = hardware.link.outbound_bytes_per_second();
  if (hardware.host.call_seconds == 0) hardware.host.call_seconds = kLeastOverhead;
  const auto fields = constants_of(hardware);
  Constants start;
  for (int i = 0; i < kConstants; ++i) start[i] = std::log(*fields.at(i));
  return start;
}

Sample compile_sample(const Measurement& measurement, const Request& shared, std::map<std::string, Model>& models) {
  try {
    Request request = measurement.request;
    request.loader = shared.loader;
    request.configs = shared.configs;
    request.settings = shared.settings;
    if (request.clock.empty()) request.clock = shared.clock;
    auto model = models.find(request.models.front());
    if (model == models.end()) model = models.emplace(request.models.front(), request.single_model()).first;
    Sample sample{.hardware = request.single_hardware(), .measured_ms = measurement.latency_ms};
    sample.program = evaluate(model->second, request.single_size(), sample.hardware, request.run_options()).program;
    return sample;
  } catch (const InputError& error) {
    throw InputError("{}: {}", measurement.place, error.what());
  }
}

template <typename Prediction>
FitError error_of(const std::vector<FittedRow>& rows, const Prediction& predicted) {
  std::vector<double> errors(rows.size());
  std::ranges::transform(rows, errors.begin(), [&](const FittedRow& row) {
    return std::abs(std::invoke(predicted, row) / row.measured_ms - 1);
  });
  std::ranges::sort(errors);
  return {errors[errors.size() / 2], errors[ceil_div(9 * std::ssize(errors), 10) - 1]};
}

}  // namespace

void sum_up_errors(Calibration& calibration) {
  const std::vector<FittedRow>& rows = calibration.rows;
  calibration.before = error_of(rows, &FittedRow::before_ms);
  calibration.fitted = error_of(rows, &FittedRow::fitted_ms);
  if (!rows.front().left_out_ms) return;
  calibration.left_out = error_of(rows, [](const FittedRow& row) { return row.left_out_ms.value_or(0); });
}

Calibration calibrate(std::span<const Measurement> measurements, const Request& request) {
  const Constants start = starting_point(request.single_hardware());
  Calibration result{.base = request.config_names().front(), .settings = request.all_settings()};
  std::map<std::string, Model> models;
  std::map<std::string, std::size_t> families;
  std::vector<Sample> samples;
  for (const Measurement& measurement : measurements) {
    const std::string& model = measurement.request.models.front();
    const std::string& family = measurement.family.empty() ? model : measurement.family;
    samples.push_back(compile_sample(measurement, request, models));
    samples.back().fold = families.emplace(family, families.size()).first->second % kMostFolds;
    result.rows.push_back({measurement.place, model, family, measurement.latency_ms});
  }

  Fitter fitter(std::move(samples), start);
  const Constants fitted = fitter.fit(std::nullopt);
  std::vector<Constants> without;
  for (std::size_t fold = 0; families.size() > 1 && fold < std::min(families.size(), kMostFolds); ++fold) {
    without.push_back(fitter.fit(fold));
  }
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    FittedRow& row = result.rows[i];
    row.before_ms = fitter.latency_ms(i, start);
    row.fitted_ms = fitter.latency_ms(i, fitted);
    if (!without.empty()) row.left_out_ms = fitter.latency_ms(i, without[families[row.family] % kMostFolds]);
  }

  for (int i = 0; i < kConstants; ++i) {
    result.constants.push_back({std::string(kKeys.at(i).first), kKeys.at(i).second, std::exp(start[i]),
                                std::exp(fitted[i]), fitted[i] != start[i]});
  }
  sum_up_errors(result);
  return result;
}

}  // namespace ledge
