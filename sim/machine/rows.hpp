#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>

#include "program/commands/command.hpp"

namespace ledge::machine {

/// Elements that lie next to each other off chip.
struct Row {
  std::int64_t first_bit = 0;
  std::int64_t bits = 0;

  Bytes address() const { return first_bit / 8; }
  /// Of all that it touches.
  Bytes bytes() const { return (first_bit + bits + 7) / 8 - address(); }
};

/// Goes through the rows of a transfer. The blocks must outlive it.
class RowCursor {
 public:
  RowCursor() = default;
  /// With `within_pixels`, no row goes on from one pixel into the next.
  RowCursor(std::span<const Block> blocks, bool within_pixels);

  bool done() const { return blocks_.empty(); }
  const Row& row() const { return row_; }
  void next();

 private:
  void open_block();

  std::span<const Block> blocks_;
  bool within_pixels_ = false;
  Row row_;
  std::size_t first_outer_axis_ = 0;
  std::array<std::int64_t, std::tuple_size_v<decltype(Block::axes)>> position_{};
};

/// Of all the rows that are left.
Bytes bytes_of(RowCursor rows);

/// Turns the bytes of rows, as the bus carries them, into packed elements and back.
class RowPacker {
 public:
  std::span<const std::byte> pack(RowCursor rows, std::span<const std::byte> bytes);
  /// Room for the elements of a store, which `unpack` then takes.
  std::span<std::byte> elements(const Command& store);
  void unpack(RowCursor rows, std::span<std::byte> bytes);

 private:
  std::vector<std::byte> elements_;
  /// By address: bytes of which a store wrote only a part. The store of the other part must not undo that.
  std::unordered_map<Bytes, std::byte> split_bytes_;
};

}  // namespace ledge::machine
