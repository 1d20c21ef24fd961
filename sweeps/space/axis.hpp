#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/units.hpp"

namespace ledge {

/// The units that a hardware key's values may have, in the order in which they are tried.
inline constexpr std::array kUnits{Unit::none,    Unit::bytes,      Unit::bytes_per_second,   Unit::hertz,
                                   Unit::seconds, Unit::picojoules, Unit::square_millimetres, Unit::watts};

/// In the order in which a sweep nests them, outermost first.
enum class AxisKind : std::uint8_t { model, config, setting, batch, dim, height, size, width };

/// The values of one flag. A plain range of extents is never listed, so a long one takes no memory.
class Axis {
 public:
  /// Values that are taken as they stand.
  static Axis of_names(AxisKind kind, std::string name, std::vector<std::string> values);
  /// Each of `specs` holds extents and ranges, A:B[:STEP] or A:B:xFACTOR, with commas between. They are sorted.
  static Axis of_extents(AxisKind kind, std::string name, std::span<const std::string> specs);
  /// The same for a hardware key, in the order given. Ranges may have units; a bracketed list is one value.
  static Axis of_setting(std::string key, std::string_view spec);

  AxisKind kind() const { return kind_; }
  /// "width", "config", a symbolic dimension's name or a hardware key.
  const std::string& name() const { return name_; }
  std::int64_t count() const { return count_; }
  bool is_extent() const { return kind_ >= AxisKind::batch; }

  /// Only of an axis of extents.
  std::int64_t extent(std::int64_t index) const { return listed_.empty() ? first_ + index * step_ : listed_[index]; }
  std::string label(std::int64_t index) const;
  /// The distance between neighbouring extents, or 0 if it varies.
  std::int64_t step() const { return listed_.empty() ? step_ : 0; }

 private:
  Axis(AxisKind kind, std::string name) : kind_(kind), name_(std::move(name)) {}

  AxisKind kind_;
  std::string name_;
  std::int64_t count_ = 0;
  std::int64_t first_ = 0;
  std::int64_t step_ = 1;
  std::vector<std::int64_t> listed_;
  std::vector<std::string> labels_;
};

}  // namespace ledge
