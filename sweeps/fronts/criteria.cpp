#include "sweeps/fronts/criteria.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/gates.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// What is worked out from a row, and has no column of its own.
struct SizeQuantity {
  std::string_view name;
  Unit unit;
  double (*read)(const Row&);
  bool wanted_high;
};

constexpr auto kSizeQuantities = std::to_array<SizeQuantity>({
    {"latency_per_element", Unit::seconds, [](const Row& row) { return latency_per_element(row) / 1e9; }, false},
    {"fps", Unit::none, [](const Row& row) { return frames_per_second(row.summary.amounts[Account::latency_ns]); },
     true},
    {"input_elements", Unit::none, [](const Row& row) { return static_cast<double>(row.input_elements); }, true},
    {"width", Unit::none, [](const Row& row) { return static_cast<double>(row.width); }, true},
    {"height", Unit::none, [](const Row& row) { return static_cast<double>(row.height); }, true},
});

/// What so many calls a second ask of a chip.
struct RateQuantity {
  std::string_view name;
  Unit unit;
  double (*read)(const Summary&, double calls_per_second);
};

constexpr auto kRateQuantities = std::to_array<RateQuantity>({
    {"load", Unit::none,
     [](const Summary& s, double calls) { return calls * static_cast<double>(s.amounts[Account::latency_ns]) / 1e9; }},
    {"power", Unit::watts,
     [](const Summary& s, double calls) { return calls * s.energy_pj / 1e12 + s.leakage_mw / 1e3; }},
});

/// The values of a hardware key as numbers, and the unit in which all of them can be read.
Unit read_setting_values(const Axis& axis, std::vector<double>& values) {
  for (const Unit unit : kUnits) {
    try {
      values.clear();
      for (std::int64_t i = 0; i < axis.count(); ++i) values.push_back(parse_quantity(axis.label(i), unit));
      return unit;
    } catch (const InputError&) {
      continue;
    }
  }
  throw InputError("the values of {} are not numbers, so they cannot be ranked", axis.name());
}

Constraint parse_constraint(std::string_view text, const Space& space, std::span<const Metric> metrics) {
  constexpr std::array<std::string_view, 6> kSigns{"<=", ">=", "<", ">", "==", "="};
  const std::size_t start = std::min(text.find_first_of("<>="), text.size());
  const auto sign = std::ranges::find_if(kSigns, [&](std::string_view s) { return text.substr(start).starts_with(s); });
  if (sign == kSigns.end()) throw InputError("write a metric, a sign and a limit in quotes, as in 'latency<=5ms'");
  Quantity quantity(trim(text.substr(0, start)), space, metrics);
  const std::string_view written = text.substr(start + sign->size());
  const std::optional<double> frame = quantity.unit() == Unit::seconds ? parse_frame_time(written) : std::nullopt;
  const double limit = frame ? *frame : parse_quantity(written, quantity.unit());
  return {std::move(quantity), std::min(static_cast<Relation>(sign - kSigns.begin()), Relation::equal), limit};
}

Goal parse_goal(std::string_view text, const Space& space, std::span<const Metric> metrics) {
  const std::string prefix = to_lower(text.substr(0, 4));
  const bool directed = prefix == "max:" || prefix == "min:";
  Quantity quantity(directed ? trim(text.substr(prefix.size())) : text, space, metrics);
  const bool maximise = directed ? prefix == "max:" : quantity.wanted_high();
  return {std::move(quantity), maximise};
}

template <typename Parse>
auto parse_each(std::string_view flag, std::span<const std::string> lists, const Space& space,
                std::span<const Metric> metrics, const Parse& parse) {
  std::vector<decltype(parse("", space, metrics))> parsed;
  for (const std::string& list : lists) {
    for (const std::string_view text : split(list, ",")) {
      try {
        parsed.push_back(parse(text, space, metrics));
      } catch (const InputError& error) {
        throw InputError("{} {}: {}", flag, text, error.what());
      }
    }
  }
  return parsed;
}

}  // namespace

bool Constraint::allows(double value) const {
  constexpr double kRounding = 1e-12;  // "2.3 ms" is not exactly 2,300,000 ns as a double.
  const bool equal = std::abs(value - limit) <= kRounding * limit;
  switch (relation) {
    case Relation::at_most: return equal || value < limit;
    case Relation::at_least: return equal || value > limit;
    case Relation::below: return !equal && value < limit;
    case Relation::above: return !equal && value > limit;
    case Relation::equal: return equal;
  }
  return false;
}

Quantity::Quantity(std::string_view name, const Space& space, std::span<const Metric> metrics) : space_(&space) {
  std::vector<std::string_view> names;
  names.reserve(metrics.size() + kSizeQuantities.size() + kRateQuantities.size() + space.axes().size());
  for (const Metric& metric : metrics) names.push_back(metric.name);
  for (const SizeQuantity& quantity : kSizeQuantities) names.push_back(quantity.name);
  for (const RateQuantity& quantity : kRateQuantities) names.push_back(quantity.name);
  for (const Axis& axis : space.axes().subspan(2)) names.push_back(axis.name());
  std::size_t index = choose_name("metric", name, names);
  name_ = names[index];
  if (index < metrics.size()) {
    metric_ = &metrics[index];
    unit_ = metric_->unit;
    wanted_high_ = metric_->has(kWantedHigh);
    return;
  }
  index -= metrics.size();
  if (index < kSizeQuantities.size()) {
    unit_ = kSizeQuantities[index].unit;
    read_ = kSizeQuantities[index].read;
    wanted_high_ = kSizeQuantities[index].wanted_high;
    return;
  }
  index -= kSizeQuantities.size();
  if (index < kRateQuantities.size()) {
    if (space.rates().empty()) throw InputError("{} needs the calls a second of each model, as in --rates 30", name_);
    unit_ = kRateQuantities[index].unit;
    at_rate_ = kRateQuantities[index].read;
    return;
  }
  axis_ = index - kRateQuantities.size() + 2;
  wanted_high_ = space.axes()[axis_].is_extent();
  if (!wanted_high_) unit_ = read_setting_values(space.axes()[axis_], setting_values_);
}

double Quantity::of(const Row& row) const {
  if (metric_ != nullptr) return metric_->of(row.summary);
  if (read_ != nullptr) return read_(row);
  if (at_rate_ != nullptr)
    return at_rate_(row.summary, std::accumulate(space_->rates().begin(), space_->rates().end(), 0.0));
  const std::int64_t index = space_->index_on(axis_, row.point);
  return setting_values_.empty() ? static_cast<double>(space_->axes()[axis_].extent(index)) : setting_values_[index];
}

Criteria::Criteria(std::span<const std::string> where, std::span<const std::string> pareto, const Space& space,
                   std::span<const Metric> metrics) {
  for (Constraint& constraint : parse_each("--where", where, space, metrics, parse_constraint)) {
    (constraint.quantity.is_of_design() ? design_constraints : constraints).push_back(std::move(constraint));
  }
  const bool load_is_limited = std::ranges::any_of(design_constraints, [](const Constraint& c) {
    return c.quantity.name() == "load" && c.relation != Relation::at_least && c.relation != Relation::above &&
           c.limit <= 1;
  });
  if (!space.rates().empty() && !load_is_limited)
    design_constraints.push_back({Quantity("load", space), Relation::at_most, 1});
  goals = parse_each("--pareto", pareto, space, metrics, parse_goal);
  if (goals.empty() && !space.rates().empty())
    goals = {parse_goal("load", space, metrics), parse_goal("area", space, metrics)};
  if (goals.size() == 1) throw InputError("--pareto needs two metrics or more, as in --pareto latency,area");
}

bool Criteria::feasible(const Row& row) const {
  return row.works() && row.summary.compiles != Compiles::fails &&
         std::ranges::all_of(
             constraints, [&](const Constraint& constraint) { return constraint.allows(constraint.quantity.of(row)); });
}

}  // namespace ledge
