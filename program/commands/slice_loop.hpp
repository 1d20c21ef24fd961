#pragma once

#include "program/commands/band_run.hpp"

namespace ledge::machine {

/// Runs a band that is one tile, beside which plain bytes stream in or the halves of buffers change places.
class SliceLoop {
 public:
  explicit SliceLoop(StreamState& state) : state_(state) {}

  void start(const BandRun& run);
  /// Adds the commands of the next slice, or returns false.
  bool advance();

 private:
  Bytes bytes_in_slice(const Transfer& transfer) const;

  StreamState& state_;
  BandRun run_;
  Bytes burst_bytes_ = 1;
  std::int64_t slices_ = 0;
  std::int64_t slice_ = 0;
  std::array<std::int64_t, 2> stores_{};  ///< By half of the outputs' buffer: the store that last emptied it.
};

}  // namespace ledge::machine
