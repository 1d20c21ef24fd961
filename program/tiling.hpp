#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/nest.hpp"
#include "support/units.hpp"

namespace ledge {

/// The loops of a nest that can be tiled.
enum class Loop : std::uint8_t { batch, groups, rows, columns, filters, channels };

inline constexpr std::size_t kLoopCount = 6;

/// Outermost first.
using LoopOrder = std::array<Loop, kLoopCount>;

inline constexpr LoopOrder kLoops{Loop::batch, Loop::groups, Loop::rows, Loop::columns, Loop::filters, Loop::channels};
inline constexpr std::array<std::string_view, kLoopCount> kLoopNames{"batch",   "groups",  "rows",
                                                                     "columns", "filters", "channels"};

/// The place of an enumerator in an array that has an entry for each.
template <typename Enum>
constexpr std::size_t slot(Enum value) {
  return static_cast<std::size_t>(value);
}

inline std::int64_t extent_of(const Nest& nest, Loop loop) {
  return std::array{nest.batch, nest.groups, nest.rows, nest.columns, nest.filters, nest.channels}[slot(loop)];
}

/// Stands for the halo that the kernel needs.
inline constexpr std::int32_t kKernelHalo = -1;

/// How a nest is cut into pieces that fit on chip. Tiles need not divide their loops.
struct Tiling {
  std::array<std::int64_t, kLoopCount> tile{};  ///< By loop; 0 is the whole of it.
  LoopOrder order = kLoops;
  /// The loops that share each piece among the grid's rows and among its columns.
  std::array<Loop, 2> spread{Loop::filters, Loop::filters};
  /// By operand: whether tiles stay on chip until their last use, so that each crosses the link once.
  std::array<bool, 3> hold{};
  /// Input rows and columns that a tile loads past those that its strides step over.
  std::array<std::int32_t, 2> halo{kKernelHalo, kKernelHalo};
  std::array<Bytes, 3> offsets{};  ///< Of each operand's buffer, in its memory.

  bool operator==(const Tiling&) const = default;
};

}  // namespace ledge
