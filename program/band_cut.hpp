// How a stage on an array is cut into bands.
#pragma once

#include <array>
#include <cstdint>

#include "support/loops.hpp"

namespace ledge {

/// The positions from `first` up to, not including, `end`.
struct Interval {
  std::int64_t first = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - first; }
  bool operator==(const Interval&) const = default;
};

/// The loops over a stage's bands, outermost first. `groups` are those of a matrix product, such as attention's heads,
/// and `keys` are the positions over which an attention's softmax runs.
enum class BandAxis : std::uint8_t { groups, batch, columns, rows, keys };

inline constexpr std::size_t kBandAxisCount = 5;

template <typename T>
using ByBandAxis = std::array<T, kBandAxisCount>;

inline constexpr ByBandAxis<BandAxis> kBandAxes{BandAxis::groups, BandAxis::batch, BandAxis::columns, BandAxis::rows,
                                                BandAxis::keys};

/// The trips of each loop over bands in which a step does the same.
using BandBox = ByBandAxis<Interval>;

struct BandCut {
  ByBandAxis<std::int64_t> size{};  ///< Of one band of the last step's output; 0 is the whole.
  ByBandAxis<std::int64_t> trips{1, 1, 1, 1, 1};
  /// Whether the rows that the next band reads again wait in line buffers. If not, they are computed again.
  bool keeps_halos = false;

  std::int64_t bands() const { return checked_mul(trips[0], trips[1], trips[2], checked_mul(trips[3], trips[4])); }
  bool cuts(BandAxis axis) const { return trips[slot(axis)] > 1; }
  /// The trip of each loop in the band of this number.
  ByBandAxis<std::int64_t> position(std::int64_t band) const {
    ByBandAxis<std::int64_t> at{};
    for (std::size_t axis = kBandAxisCount; axis-- > 0; band /= trips[axis]) at[axis] = band % trips[axis];
    return at;
  }
  bool operator==(const BandCut&) const = default;
};

}  // namespace ledge
