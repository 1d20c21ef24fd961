#include "sweeps/space/axis.hpp"

#include <algorithm>
#include <optional>

#include "analysis/request.hpp"
#include "analysis/request_sizes.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostListedValues = 100'000;

/// From `first` up to `last`, adding `step` or multiplying by it.
struct Progression {
  double first = 0;
  double last = 0;
  double step = 1;
  bool geometric = false;

  template <typename Value, typename Convert>
  void list(std::string_view flag, std::vector<Value>& values, const Convert& convert) const {
    constexpr double kRounding = 1 + 1e-12;  // 0.1:0.3:0.1 includes its end.
    double value = first;
    for (double taken = 1; value <= last * kRounding; ++taken) {
      if (values.size() == kMostListedValues) {
        throw InputError("{}: more than {} values, the limit for a list; take a larger step", flag, kMostListedValues);
      }
      values.push_back(convert(value));
      value = geometric ? value * step : first + taken * step;
    }
  }
};

/// `read` turns one end, or the step, into a number.
template <typename Read>
Progression parse_range(std::string_view flag, std::string_view text, const Read& read) {
  const std::vector<std::string_view> parts = split(text, ":");
  if (parts.size() > 3) throw InputError("{} {}: write a range as FIRST:LAST or FIRST:LAST:STEP", flag, text);
  Progression range{read(parts[0]), read(parts[std::min<std::size_t>(parts.size() - 1, 1)])};
  if (parts.size() == 3) {
    range.geometric = parts[2].starts_with('x') || parts[2].starts_with('X');
    range.step = range.geometric ? static_cast<double>(to_integer(parts[2].substr(1)).value_or(0)) : read(parts[2]);
  }
  if (range.last < range.first) throw InputError("{} {}: the range ends below its start; swap the ends", flag, text);
  if (range.geometric ? range.step < 2 || range.first <= 0 : range.step <= 0) {
    throw InputError("{} {}: the range never grows; give a step above 0, or a factor such as x2", flag, text);
  }
  return range;
}

/// The unit in which both ends of a range can be read.
std::optional<Unit> unit_of_range(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ":");
  if (parts.size() < 2) return std::nullopt;
  for (const Unit unit : kUnits) {
    try {
      parse_quantity(parts[0], unit);
      parse_quantity(parts[1], unit);
      return unit;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

/// The fields between the commas that lie outside brackets.
std::vector<std::string_view> alternatives(std::string_view spec) {
  std::vector<std::string_view> fields;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < spec.size(); ++at) {
    depth += static_cast<int>(spec[at] == '[') - static_cast<int>(spec[at] == ']');
    if (spec[at] != ',' || depth > 0) continue;
    fields.push_back(trim(spec.substr(start, at - start)));
    start = at + 1;
  }
  fields.push_back(trim(spec.substr(start)));
  return fields;
}

}  // namespace

Axis Axis::of_names(AxisKind kind, std::string name, std::vector<std::string> values) {
  Axis axis(kind, std::move(name));
  axis.count_ = std::ssize(values);
  axis.labels_ = std::move(values);
  return axis;
}

Axis Axis::of_extents(AxisKind kind, std::string name, std::span<const std::string> specs) {
  const std::string flag = kind == AxisKind::dim ? "--dim " + name : "--" + name;
  const auto read = [&](std::string_view text) {
    return static_cast<double>((kind == AxisKind::dim ? parse_dim : parse_extent)(flag, text));
  };
  const auto whole = [](double value) { return static_cast<std::int64_t>(value); };
  // In a plan, YAML has already split [1,024] into two items.
  refuse_thousands(flag, join(std::vector<std::string_view>(specs.begin(), specs.end()), ","));
  std::vector<Progression> ranges;
  for (const std::string& spec : specs) {
    for (const std::string_view text : split(spec, ",")) ranges.push_back(parse_range(flag, text, read));
  }
  Axis axis(kind, std::move(name));
  if (ranges.size() == 1 && !ranges[0].geometric) {
    axis.first_ = whole(ranges[0].first);
    axis.step_ = whole(ranges[0].step);
    axis.count_ = (whole(ranges[0].last) - axis.first_) / axis.step_ + 1;
    return axis;
  }
  for (const Progression& range : ranges) range.list(flag, axis.listed_, whole);
  std::ranges::sort(axis.listed_);
  axis.listed_.erase(std::unique(axis.listed_.begin(), axis.listed_.end()), axis.listed_.end());
  axis.count_ = std::ssize(axis.listed_);
  return axis;
}

Axis Axis::of_setting(std::string key, std::string_view spec) {
  const std::string flag = "--set " + key;
  refuse_thousands(flag, spec);
  std::vector<std::string> values;
  for (const std::string_view text : alternatives(spec)) {
    // A sparsity of 2:4 is one value.
    const std::optional<Unit> unit = to_lower(key).starts_with("sparsity.") ? std::nullopt : unit_of_range(text);
    if (!unit) {
      values.emplace_back(text);
      continue;
    }
    if (*unit != Unit::none && split(text, ":").size() == 2) {
      throw InputError("{} {}: a range with units needs a step, or a factor as in {}:x2", flag, text, text);
    }
    const auto read = [&](std::string_view part) {
      try {
        return parse_quantity(part, *unit);
      } catch (const InputError& error) {
        throw InputError("{} {}: {}", flag, text, error.what());
      }
    };
    parse_range(flag, text, read).list(flag, values, [&](double value) { return format_quantity(value, *unit); });
  }
  return of_names(AxisKind::setting, std::move(key), std::move(values));
}

std::string Axis::label(std::int64_t index) const {
  return is_extent() ? std::to_string(extent(index)) : labels_[index];
}

}  // namespace ledge
