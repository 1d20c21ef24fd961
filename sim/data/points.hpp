// Lists of positions along each axis of a tensor, and where the elements at their crossings lie.
#pragma once

#include <vector>

#include "program/commands/operands.hpp"

namespace ledge::machine {

/// A position that the tensor lacks, or an offset that a buffer lacks. Any sum with it is negative.
inline constexpr std::int64_t kNowhere = -(std::int64_t{1} << 60);

using Points = ByAxis<std::vector<std::int64_t>>;  ///< Rising, but for `kNowhere`.
using Offsets = Points;                            ///< An element's is the sum of those of its four positions.

Points points_of(const Box& box);
std::int64_t count_of(const Points& points);

/// The tensor's own positions for those that the loops read, or write.
Points read_at(const TensorView& view, Points points);
Points written_at(const TensorView& view, Points points);

/// Each position once, and none that is nowhere.
Points distinct(Points points);

/// In a buffer that has just the `held` points, one after another.
Offsets packed_offsets(const Points& held, Points points);

/// A buffer in which each position has a place that it shares with those a multiple of the buffer's extent away, so
/// that a band of any position fits, and rows can stay while others come.
struct Ring {
  /// Positions are pairs, such as a head and a token, of which the second counts up to `split`.
  struct Axis {
    std::int64_t outer = 1;
    std::int64_t split = 1;
    std::int64_t inner = 1;
  };

  /// For a whole tensor.
  explicit Ring(const Extents& extents, std::int64_t skipped = 0);
  Offsets offsets(Points points) const;

  ByAxis<Axis> axes;
  std::int64_t first;
};

inline Offsets flat_offsets(const TensorView& view, Points points) {
  return Ring(view.extents, view.first).offsets(std::move(points));
}

/// Calls `visit(count, a, b)` with the number of each element and its offset in both. With `halves`, only for every
/// second one, from `half` on.
template <typename Visit>
void for_each_element(const Offsets& a, const Offsets& b, const Visit& visit, std::size_t half = 0,
                      std::size_t halves = 1) {
  const std::size_t depth = a[0].size();
  const std::int64_t* const along_a = a[0].data();
  const std::int64_t* const along_b = b[0].data();
  std::size_t count = 0;
  for (std::size_t image = 0; image < a[3].size(); ++image) {
    for (std::size_t row = 0; row < a[2].size(); ++row) {
      for (std::size_t column = 0; column < a[1].size(); ++column, count += depth) {
        const std::int64_t in_a = a[3][image] + a[2][row] + a[1][column];
        const std::int64_t in_b = b[3][image] + b[2][row] + b[1][column];
        for (std::size_t i = (count + half) & (halves - 1); i < depth; i += halves)
          visit(count + i, in_a + along_a[i], in_b + along_b[i]);
      }
    }
  }
}

}  // namespace ledge::machine
