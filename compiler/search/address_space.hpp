#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "configs/hardware.hpp"
#include "program/program.hpp"

// Free room in one memory, among blocks sorted by their offsets.
namespace ledge {

struct Block {
  Bytes offset = 0;
  Bytes bytes = 0;
  ActivationId activation = -1;

  Bytes end() const { return offset + bytes; }
  bool operator==(const Block&) const = default;
};

/// As a block's activation: the rest of the memory, past a gap that is planned by itself.
inline constexpr ActivationId kOutOfReach = -2;

/// Calls `visit` with each free run, aligned at both ends, from the lowest up.
template <typename Visit>
void for_each_gap(std::span<const Block> blocks, const Memory& memory, const Visit& visit) {
  Bytes start = 0;
  const auto gap_until = [&](Bytes end) {
    if (end <= start) return;
    end = std::min(end, memory.size_bytes) / memory.alignment_bytes * memory.alignment_bytes;
    if (end > start) visit(Block{start, end - start});
  };
  for (const Block& block : blocks) {
    gap_until(block.offset);
    start = std::max(start, round_up(block.end(), memory.alignment_bytes));
  }
  gap_until(memory.size_bytes);
}

inline Block largest_gap(std::span<const Block> blocks, const Memory& memory) {
  Block largest;
  for_each_gap(blocks, memory, [&](const Block& gap) { largest = gap.bytes > largest.bytes ? gap : largest; });
  return largest;
}

struct Fits {
  Bytes lowest = 0;
  Bytes highest = 0;
};

/// The lowest and the highest offset at which `bytes`, a multiple of the alignment, would fit.
inline std::optional<Fits> find_fits(std::span<const Block> blocks, const Memory& memory, Bytes bytes) {
  std::optional<Fits> fits;
  for_each_gap(blocks, memory, [&](const Block& gap) {
    if (gap.bytes >= bytes) fits = Fits{fits ? fits->lowest : gap.offset, gap.end() - bytes};
  });
  return fits;
}

/// The lowest offset that fits, or else one past everything, for the verifier to find fault with.
inline Bytes force_fit(std::span<const Block> blocks, const Memory& memory, Bytes bytes) {
  if (const auto fits = find_fits(blocks, memory, bytes)) return fits->lowest;
  return blocks.empty() ? 0 : round_up(std::ranges::max(blocks, {}, &Block::end).end(), memory.alignment_bytes);
}

inline bool is_free(std::span<const Block> blocks, const Block& wanted) {
  return std::ranges::none_of(
      blocks, [&](const Block& block) { return block.offset < wanted.end() && wanted.offset < block.end(); });
}

/// Whether no two overlap, and none of a tensor or a buffer ends past the memory. Only pinned or forced ones can.
inline bool is_sound(std::span<const Block> blocks, const Memory& memory) {
  Bytes end = 0;
  for (const Block& block : blocks) {
    if (block.offset < end) return false;
    end = block.end();
  }
  return end <= memory.size_bytes || blocks.back().activation == kOutOfReach;
}

inline void insert_block(std::vector<Block>& blocks, const Block& block) {
  blocks.insert(std::ranges::upper_bound(blocks, block.offset, {}, &Block::offset), block);
}

}  // namespace ledge
