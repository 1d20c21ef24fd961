// The bytes of the memories on chip.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "program/program.hpp"

namespace ledge::machine {

/// Elements of one width, packed low bits first. Past its end a write is lost, and a read gives 0.
struct Cells {
  /// No value is wider. A float holds any of them.
  static constexpr std::int64_t kValueBits = 24;

  std::byte* data = nullptr;
  std::int64_t size_bits = 0;
  std::int64_t bits = 8;
  std::int64_t first_bit = 0;
  std::int64_t stride = 1;  ///< From one of its bytes to the next.
  MemoryId memory = kOffChip;
  Bytes address = 0;
  std::int64_t cores = 1;  ///< That its bytes are dealt out to.
  std::shared_ptr<std::vector<std::byte>> owner;

  static Cells over(std::span<std::byte> bytes, std::int64_t bits) {
    return {bytes.data(), std::ssize(bytes) * 8, bits};
  }

  std::uint32_t get(std::int64_t index) const {
    if (!has(index)) return 0;
    const std::int64_t bit = first_bit + index * bits;
    return bits == 8 && bit % 8 == 0 ? std::to_integer<std::uint32_t>(data[(bit >> 3) * stride]) : get_bits(bit);
  }

  void set(std::int64_t index, std::uint32_t value) const {
    if (!has(index)) return;
    const std::int64_t bit = first_bit + index * bits;
    if (bits == 8 && bit % 8 == 0) {
      data[(bit >> 3) * stride] = static_cast<std::byte>(value);
    } else {
      set_bits(bit, value);
    }
  }

  bool has(std::int64_t index) const { return index >= 0 && first_bit + (index + 1) * bits <= size_bits; }
  Bytes address_of(std::int64_t index) const { return address + (first_bit + index * bits) / 8 / cores; }
  /// What is left of a value that is written and read again.
  std::uint32_t mask() const { return (1U << std::min(bits, kValueBits)) - 1; }

 private:
  std::uint32_t get_bits(std::int64_t bit) const;
  void set_bits(std::int64_t bit, std::uint32_t value) const;
};

/// It has bytes only where some buffers lie, and those that overlap share them.
class ChipMemory {
 public:
  ChipMemory(const Hardware& hardware, std::vector<const Buffer*> buffers);

  /// A part of one of those buffers, on one core unless the memory is shared.
  Cells on_core(MemoryId memory, Bytes address, Bytes bytes, std::int64_t core, std::int64_t bits);
  /// A buffer of which each core has a share, and which all can reach.
  Cells whole(const Buffer* buffer, std::int64_t bits);

 private:
  struct Segment {
    Bytes end = 0;
    std::vector<std::byte> bytes;  ///< The cores' bytes at one address lie side by side.
  };

  std::int64_t instances(MemoryId memory) const {
    return hardware_.memories[memory].shared ? 1 : hardware_.grid.cores();
  }

  const Hardware& hardware_;
  std::vector<std::map<Bytes, Segment>> segments_;  ///< By memory, and then by first address.
};

}  // namespace ledge::machine
