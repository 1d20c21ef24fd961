#pragma once

#include <array>
#include <cstdint>

namespace ledge {

/// The loops of a nest that can be tiled.
enum class Loop : std::uint8_t { batch, groups, rows, columns, filters, channels };

inline constexpr std::size_t kLoopCount = 6;

/// How a nest is cut into pieces that fit on chip. Tiles need not divide their loops.
struct Tiling {
  std::array<std::int64_t, kLoopCount> tile{};  ///< By loop; 0 is the whole of it.
  /// Outermost first.
  std::array<Loop, kLoopCount> order{Loop::batch,   Loop::groups,  Loop::rows,
                                     Loop::columns, Loop::filters, Loop::channels};

  bool operator==(const Tiling&) const = default;
};

}  // namespace ledge
