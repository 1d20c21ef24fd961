#include "sweeps/space/space.hpp"

#include <algorithm>
#include <set>

#include "analysis/request_sizes.hpp"
#include "configs/idle_keys.hpp"
#include "sim/systemc/available.hpp"
#include "support/text.hpp"
#include "sweeps/space/rates.hpp"

namespace ledge {
namespace {

constexpr PointId kMostPointsWithRates = 1'000'000;  // All their rows are kept.

Setting setting_of(const Axis& axis, std::int64_t index) {
  return parse_setting(axis.name() + '=' + axis.label(index));
}

void check_cut(const Graph& graph, const std::string& name) {
  if (std::ranges::count(graph.tensors, name, &Tensor::name) +
          std::ranges::count(graph.operators, name, &Operator::name) >
      0)
    return;
  throw InputError(
      "{}: --cut names '{}', which is no tensor or layer; `estimate --json` lists the layers. "
      "Write a comma in a name as '\\,'",
      graph.name, name);
}

}  // namespace

Space::Space(const Request& request, std::string_view rates)
    : inputs_(request.inputs), options_(request.run_options()) {
  if (options_.engine == Engine::systemc) require_systemc();
  if (request.models.empty()) throw InputError("name a model: a file, or an example from `ledge list`");
  axes_.push_back(Axis::of_names(AxisKind::model, "model", request.models));
  axes_.push_back(Axis::of_names(AxisKind::config, "config", request.config_names()));
  warn_of_thousands(request);
  add_axes(with_sides(request));
  strides_.resize(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    strides_[axis] = size_;
    if (axes_[axis].count() > limits::kSweepPoints / size_) {
      throw InputError("the sweep has more than {} points, the limit; take larger steps",
                       format_count(limits::kSweepPoints));
    }
    size_ *= axes_[axis].count();
    if (line_axis_ == 0 && axis > 1 && axes_[axis].count() > 1) line_axis_ = axis;
  }
  if (!rates.empty()) rates_ = parse_rates(rates, request.models.size());
  if (!rates.empty() && size_ > kMostPointsWithRates) {
    throw InputError("the sweep has more than {} points, the limit with --rates; take larger steps",
                     format_count(kMostPointsWithRates));
  }
  for (const std::string& config : request.config_names()) configs_.push_back(request.loader->base_hardware(config));
  check_settings();
  request.loader->warn(warnings());
  models_ = request.all_models();
  SizeRequest first;
  size_at(0, first);
  for (const Model& model : models_) {
    model.input_shapes(first);
    for (const std::string& name : options_.compile.cut) check_cut(model.graph(), name);
  }
}

void Space::add_axes(const Request& request) {
  const auto add_named = [this](Axis axis) {
    const auto same = [&](const Axis& other) {
      return other.kind() == axis.kind() && same_name(other.name(), axis.name());
    };
    if (std::ranges::any_of(axes_, same)) {
      throw InputError("'{}' is given twice; list its values once, with commas between", axis.name());
    }
    axes_.push_back(std::move(axis));
  };
  for (const std::string& text : request.all_settings()) {
    Setting setting = parse_setting(text);
    add_named(Axis::of_setting(std::move(setting.key), setting.value.value_or("null")));
  }
  last_hardware_axis_ = axes_.size() - 1;

  const auto add_extents = [this](AxisKind kind, const char* name, const std::vector<std::string>& specs) {
    if (!specs.empty()) axes_.push_back(Axis::of_extents(kind, name, specs));
  };
  add_extents(AxisKind::batch, "batch", request.batches);
  for (const std::string& dim : request.dims) {
    const std::vector<std::string_view> parts = split(dim, "=");
    if (parts.size() != 2) throw InputError("--dim {}: write NAME=RANGE, as in sequence=16:512", dim);
    add_named(Axis::of_extents(AxisKind::dim, std::string(parts[0]), std::vector{std::string(parts[1])}));
  }
  add_extents(AxisKind::height, "height", request.heights);
  add_extents(AxisKind::size, "size", request.sizes);
  add_extents(AxisKind::width, "width", request.widths);
}

void Space::check_settings() const {
  bool varies = false;
  for (Hardware hardware : configs_) {
    for (const Axis& axis : axes_) {
      if (axis.kind() != AxisKind::setting) continue;
      varies |= axis.count() > 1;
      for (std::int64_t index = 0; index < axis.count(); ++index) {
        apply_settings(std::vector{setting_of(axis, index)}, hardware);
      }
    }
    // Where settings vary, only some of their combinations may be impossible; those become rows with an error.
    if (!varies) check_hardware(hardware);
  }
}

std::vector<Hardware> Space::sample_hardware(std::int64_t config) const {
  constexpr std::int64_t kMostValues = 8;
  std::vector<Hardware> sample;
  std::set<PointId> points{config * strides_[1]};
  const PointId last = (config + 1) * strides_[1] - strides_[last_hardware_axis_];
  for (const PointId corner : {config * strides_[1], last}) {
    for (std::size_t axis = 2; axis <= last_hardware_axis_; ++axis) {
      for (std::int64_t index = 0; index < std::min(axes_[axis].count(), kMostValues); ++index) {
        points.insert(corner + (corner == last ? -index : index) * strides_[axis]);
      }
    }
  }
  for (const PointId point : points) {
    try {
      sample.push_back(hardware_at(point));
    } catch (const InputError&) {
      continue;  // Its row gives the error.
    }
  }
  return sample;
}

std::vector<std::string> Space::warnings() const {
  std::vector<std::string> all;
  for (std::int64_t config = 0; config < std::ssize(configs_); ++config) {
    const std::vector<Hardware> sample = sample_hardware(config);
    std::ranges::copy(hardware_warnings(sample), std::back_inserter(all));
    for (const Hardware& hardware : sample)
      std::ranges::copy(flag_warnings(hardware, options_), std::back_inserter(all));
  }
  return all;
}

Hardware Space::hardware_at(PointId point) const {
  Hardware hardware = configs_[index_on(1, point)];
  std::vector<Setting> settings;
  for (std::size_t axis = 2; axis <= last_hardware_axis_; ++axis) {
    settings.push_back(setting_of(axes_[axis], index_on(axis, point)));
  }
  apply_settings(settings, hardware);
  check_hardware(hardware);
  return hardware;
}

void Space::size_at(PointId point, SizeRequest& size) const {
  if (size.inputs.empty()) size.inputs = inputs_;
  std::size_t dims = 0;
  for (std::size_t at = last_hardware_axis_ + 1; at < axes_.size(); ++at) {
    const Axis& axis = axes_[at];
    const std::int64_t extent = axis.extent(index_on(at, point));
    if (axis.kind() == AxisKind::batch) size.batch = extent;
    if (axis.kind() == AxisKind::height || axis.kind() == AxisKind::size) size.height = extent;
    if (axis.kind() == AxisKind::width || axis.kind() == AxisKind::size) size.width = extent;
    if (axis.kind() != AxisKind::dim) continue;
    if (dims == size.dims.size()) size.dims.push_back({axis.name()});
    size.dims[dims++].extent = extent;
  }
}

std::shared_ptr<const ExplainedPoint> Space::evaluate_at(PointId point) const {
  SizeRequest size;
  size_at(point, size);
  return std::make_shared<const ExplainedPoint>(model_of(point), hardware_at(point), size, options_);
}

std::vector<PairedFlag> Space::flags_between(PointId before, PointId after) const {
  std::vector<PairedFlag> flags;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (index_on(axis, before) == index_on(axis, after)) continue;
    flags.push_back({axes_[axis].name(), label_on(axis, before), label_on(axis, after)});
  }
  return flags;
}

Explanation Space::explain_between(PointId before, PointId after) const {
  return explain(evaluate_at(before), evaluate_at(after), flags_between(before, after));
}

}  // namespace ledge
