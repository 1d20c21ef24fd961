#pragma once

#include "analysis/explanation.hpp"
#include "analysis/request.hpp"
#include "sweeps/space/axis.hpp"

namespace ledge {

using PointId = std::int64_t;

/// Every combination of a request's values, numbered with the last axis running fastest. Threads share one.
class Space {
 public:
  /// Reads the models and configs, and refuses whatever would spoil every point. `rates` is the value of "--rates".
  explicit Space(const Request& request, std::string_view rates = {});

  PointId size() const { return size_; }
  /// The models, the configs, then the other flags that were given.
  std::span<const Axis> axes() const { return axes_; }
  std::span<const Model> models() const { return models_; }
  /// As they were read, without the settings.
  std::span<const Hardware> configs() const { return configs_; }
  const RunOptions& options() const { return options_; }
  /// The calls a second of each model; empty unless they share one chip.
  std::span<const double> rates() const { return rates_; }
  /// How many points each model has. Points that lie this far apart differ only in their model.
  PointId designs() const { return strides_[0]; }
  /// Of the configs, with their settings.
  std::vector<std::string> warnings() const;

  std::int64_t index_on(std::size_t axis, PointId point) const { return point / strides_[axis] % axes_[axis].count(); }
  std::string label_on(std::size_t axis, PointId point) const { return axes_[axis].label(index_on(axis, point)); }
  const Model& model_of(PointId point) const { return models_[index_on(0, point)]; }

  /// The innermost axis that varies, unless that is the model or the config. A line is the points that differ in it
  /// alone; they are consecutive, and cliffs are looked for along them.
  const Axis* line_axis() const { return line_axis_ == 0 ? nullptr : &axes_[line_axis_]; }
  std::int64_t line_length() const { return line_axis_ == 0 ? 1 : axes_[line_axis_].count(); }
  /// Points of one model on one config have the same number.
  std::int64_t series_of(PointId point) const { return point / strides_[1]; }
  /// Points on the same hardware, whatever their model, have the same number.
  std::int64_t hardware_of(PointId point) const { return point % strides_[0] / strides_[last_hardware_axis_]; }

  /// Throws InputError if the point's settings do not fit together.
  Hardware hardware_at(PointId point) const;
  /// Refills `size`, which must be new or come from an earlier call.
  void size_at(PointId point, SizeRequest& size) const;
  std::shared_ptr<const ExplainedPoint> evaluate_at(PointId point) const;
  std::vector<PairedFlag> flags_between(PointId before, PointId after) const;
  Explanation explain_between(PointId before, PointId after) const;

 private:
  void add_axes(const Request& request);
  void check_settings() const;
  /// One config at its first and last settings, and with each swept key in turn moved away from those.
  std::vector<Hardware> sample_hardware(std::int64_t config) const;

  std::vector<Axis> axes_;
  std::vector<PointId> strides_;
  PointId size_ = 1;
  std::size_t line_axis_ = 0;
  std::size_t last_hardware_axis_ = 1;
  std::vector<Model> models_;
  std::vector<double> rates_;
  std::vector<Hardware> configs_;
  std::vector<std::string> inputs_;
  RunOptions options_;
};

}  // namespace ledge
