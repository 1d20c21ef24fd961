#include "sim/machine/sram.hpp"

#include <algorithm>

namespace ledge::machine {

Sram::Sram(const Memory& memory, double clock_hz)
    : word_bytes_(memory.port_bytes),
      ports_(memory.ports),
      bytes_per_cycle_(memory.bytes_per_second / clock_hz),
      next_slot_(memory.banks) {}

Cycles Sram::access(Bytes address, Bytes bytes, Cycles start) {
  Cycles end = start;
  if (bytes_per_cycle_ > 0 && bytes > 0) {
    // Ends are rounded to the cycle, so the part of one that is left over goes to the next access.
    if (free_at_ + 0.5 < static_cast<double>(start)) free_at_ = static_cast<double>(start);
    free_at_ += static_cast<double>(bytes) / bytes_per_cycle_;
    end = std::max(end, checked_round(free_at_));
  }
  if (word_bytes_ == 0) return end;
  // A word that two accesses share is moved by the first.
  const std::int64_t first_word = ceil_div(address, word_bytes_);
  const std::int64_t words = ceil_div(address + bytes, word_bytes_) - first_word;
  const std::int64_t banks = std::ssize(next_slot_);
  for (std::int64_t i = 0; i < std::min(words, banks); ++i) {
    std::int64_t& next = next_slot_[(first_word + i) % banks];
    next = std::max(next, checked_mul(start, ports_)) + even_share(words, i, banks);
    end = std::max(end, ceil_div(next, ports_));
  }
  return end;
}

Srams::Srams(const Hardware& hardware) {
  for (const Memory& memory : hardware.memories) {
    const Sram sram(memory, hardware.clock_hz);
    copies_.emplace_back(!sram.limits() ? 0 : memory.shared ? 1 : hardware.grid.cores(), sram);
    without_cores_.push_back(sram);
  }
}

Sram* Srams::find(MemoryId memory, std::int64_t core) {
  if (memory == kPassesBy || copies_[memory].empty()) return nullptr;
  return &copies_[memory][core % std::ssize(copies_[memory])];
}

Cycles Srams::access_all(MemoryId memory, std::int64_t ways, Bytes address, Bytes bytes, Cycles start) {
  std::vector<Sram>& copies = copies_[memory];
  if (copies.size() == 1) ways = 1;
  const Bytes first = address / ways;
  const Bytes part = (address + bytes) / ways - first;
  for (Sram& sram : copies) sram.access(first, part, start);
  return without_cores_[memory].access(first, part, start);
}

}  // namespace ledge::machine
