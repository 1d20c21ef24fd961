#pragma once

#include "analysis/metrics.hpp"
#include "sweeps/row.hpp"

// What a user wants of a point: constraints, and the objectives of a Pareto front.
namespace ledge {

/// A number that each row has: a metric, the size of its input, the value of an axis, or what it asks of its chip.
class Quantity {
 public:
  /// Throws InputError for a name that is none of these. `space` and `metrics` must outlive it.
  Quantity(std::string_view name, const Space& space, std::span<const Metric> metrics = all_metrics());

  const std::string& name() const { return name_; }
  /// Null unless it is a metric.
  const Metric* metric() const { return metric_; }
  /// In `unit`: bytes, seconds, picojoules and so on.
  double of(const Row& row) const;
  Unit unit() const { return unit_; }
  /// Whether more is better, unless the user says otherwise.
  bool wanted_high() const { return wanted_high_; }
  /// Whether it rests on the call rates. A row then has the value that its design would have if all calls were its own.
  bool is_of_design() const { return at_rate_ != nullptr; }

 private:
  std::string name_;
  Unit unit_ = Unit::none;
  bool wanted_high_ = false;
  const Metric* metric_ = nullptr;
  double (*read_)(const Row&) = nullptr;
  double (*at_rate_)(const Summary&, double calls_per_second) = nullptr;
  const Space* space_;
  std::size_t axis_ = 0;
  std::vector<double> setting_values_;
};

enum class Relation : std::uint8_t { at_most, at_least, below, above, equal };

struct Constraint {
  Quantity quantity;
  Relation relation{};
  double limit = 0;

  bool allows(double value) const;
};

struct Goal {
  Quantity quantity;
  bool maximise = false;
};

struct Criteria {
  /// `where` holds constraints such as "latency<=5ms", and `pareto` goals such as "area" or "max:width". Either may
  /// have several in one string, with commas between.
  Criteria(std::span<const std::string> where, std::span<const std::string> pareto, const Space& space,
           std::span<const Metric> metrics = all_metrics());

  /// Whether the point works, would compile and meets all of `constraints`.
  bool feasible(const Row& row) const;

  std::vector<Constraint> constraints;
  std::vector<Constraint> design_constraints;  ///< Of whole designs, the last that they keep up with the calls.
  std::vector<Goal> goals;
};

}  // namespace ledge
