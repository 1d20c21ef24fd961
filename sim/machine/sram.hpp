#pragma once

#include <vector>

#include "program/program.hpp"

namespace ledge::machine {

/// Long transfers and computes use a memory in beats of about this many cycles, between which others get their turn.
inline constexpr Cycles kBeatCycles = 64;
inline constexpr std::int64_t kMostBeats = 64;

/// One memory that the DMA and a core share. Words are interleaved over its banks, and each port of a bank moves one a
/// cycle. Its bandwidth bounds them all together.
class Sram {
 public:
  Sram(const Memory& memory, double clock_hz);

  bool limits() const { return word_bytes_ > 0 || bytes_per_cycle_ > 0; }
  /// Queues an access behind those before it, and returns when it ends.
  Cycles access(Bytes address, Bytes bytes, Cycles start);

 private:
  Bytes word_bytes_;
  std::int64_t ports_;
  double bytes_per_cycle_;
  std::vector<std::int64_t> next_slot_;  ///< By bank. Each cycle has one slot a port.
  double free_at_ = 0;
};

/// The memories that steps' first levels use: one of each that is shared, and of any other one for each core.
class Srams {
 public:
  explicit Srams(const Hardware& hardware);

  /// Null for one that never holds anything up, and for an operand that passes by.
  Sram* find(MemoryId memory, std::int64_t core);
  /// The DMA's access, which goes before those of the cores. Each core's own memory takes one in `ways` of the bytes.
  Cycles access_all(MemoryId memory, std::int64_t ways, Bytes address, Bytes bytes, Cycles start);

 private:
  std::vector<std::vector<Sram>> copies_;  ///< By memory.
  std::vector<Sram> without_cores_;        ///< Likewise: a copy as the DMA finds it.
};

}  // namespace ledge::machine
