#pragma once

#include "sim/data/chip_data.hpp"

namespace ledge::machine {

/// Moves the elements of loads into the buffers, and those of stores out of them. On the link an element is known by
/// its address off chip alone, so what a command's blocks leave out does not arrive.
class Transfers {
 public:
  explicit Transfers(ChipData& chip) : chip_(chip) {}

  /// Without `elements` the load has only begun, and its place on chip holds neither the old values nor the new.
  void load(const Command& command, std::span<const std::byte> elements);
  void store(const Command& command, std::span<std::byte> elements);

 private:
  /// Calls `visit(cells, index, value)` for each element of the blocks that lie in the area, with its place in
  /// `elements` and its value on the link.
  template <typename Visit>
  void for_each_in(const Area& area, std::int64_t bits, const Command& command, std::span<std::byte> elements,
                   const Visit& visit);
  /// Runs `place` while the area's elements of the load are on the link.
  template <typename Place>
  void deliver(const Area& area, std::int64_t bits, const Command& command, const Place& place);
  void put(const Holding& holding, const Offsets& flat) const;

  void load_cached(const Command& command);
  void load_sources(const TileJob& job, Operand operand);
  void load_sides(const TileJob& job);
  const Tile& moved_tile(const TileJob& job) const;

  ChipData& chip_;
  std::vector<std::byte> arrived_;
  std::vector<std::uint32_t> link_;  ///< By index in one area. It is all 0 between transfers.
};

}  // namespace ledge::machine
