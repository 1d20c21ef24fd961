// What it takes to move tiles row by row, where tensors keep their real layout: channels last, weights in rows of
// filters.
#pragma once

#include "configs/channels.hpp"
#include "program/cost/footprint.hpp"
#include "program/transfer.hpp"

namespace ledge {

/// The elements of a full tile that the DMA takes as one row.
double row_elements(const Footprints& tiles, Operand operand, DmaRows rows);

/// Counts the requests of one layer's rows. It remembers the rows that it has split before.
class RowSplitter {
 public:
  /// `offset_bytes` is how far past an aligned address the tensors start.
  RowSplitter(const Hardware& hardware, Bytes offset_bytes) : hardware_(hardware), offset_bytes_(offset_bytes) {}

  /// Of one pass over an operand, with no misses.
  Requests pass(const Footprints& tiles, Operand operand, std::int64_t bits, Bytes burst) const;

 private:
  struct Row {
    Bytes bytes = 0;
    Bytes spacing = 0;  ///< Rows start at multiples of this, past the offset.
    Bytes burst = 0;
    double requests = 0;
    double wire_bytes = 0;
  };

  const Row& split(Bytes bytes, Bytes spacing, Bytes burst) const;

  const Hardware& hardware_;
  Bytes offset_bytes_;
  mutable std::array<Row, 64> known_;
};

/// How long the requests keep the DMA and their channel busy.
double dma_cycles(const Requests& requests, bool store, const Channel& channel, const Hardware& hardware);

}  // namespace ledge
