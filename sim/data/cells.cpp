#include "sim/data/cells.hpp"

#include <algorithm>
#include <utility>

namespace ledge::machine {

std::uint32_t Cells::get_bits(std::int64_t bit) const {
  const std::int64_t shift = bit % 8;
  const std::byte* byte = data + bit / 8 * stride;
  std::uint32_t value = std::to_integer<std::uint32_t>(*byte);
  for (std::int64_t have = 8; have < shift + std::min(bits, kValueBits); have += 8)
    value |= std::to_integer<std::uint32_t>(*(byte += stride)) << have;
  return value >> shift & mask();
}

void Cells::set_bits(std::int64_t bit, std::uint32_t value) const {
  value &= mask();
  if ((bit | bits) % 8 == 0) {
    for (std::int64_t at = bit / 8; at < (bit + bits) / 8; ++at, value >>= 8U)
      data[at * stride] = static_cast<std::byte>(value);
    return;
  }
  for (std::int64_t left = bits, shift = bit % 8, at = bit / 8 * stride; left > 0; shift = 0, at += stride) {
    const std::int64_t taken = std::min(left, 8 - shift);
    const std::uint32_t field = ((1U << taken) - 1) << shift;
    data[at] = static_cast<std::byte>((std::to_integer<std::uint32_t>(data[at]) & ~field) | (value << shift & field));
    value >>= taken;
    left -= taken;
  }
}

ChipMemory::ChipMemory(const Hardware& hardware, std::vector<const Buffer*> buffers)
    : hardware_(hardware), segments_(hardware.memories.size()) {
  std::ranges::sort(buffers, {}, &Buffer::address);
  for (const Buffer* buffer : buffers) {
    std::map<Bytes, Segment>& segments = segments_[buffer->memory];
    const Bytes end = std::min(buffer->address + buffer->bytes, hardware.memories[buffer->memory].size_bytes);
    if (end <= buffer->address) continue;
    const bool joins = !segments.empty() && buffer->address < segments.rbegin()->second.end;
    Segment& segment = joins ? segments.rbegin()->second : segments[buffer->address];
    segment.end = std::max(segment.end, end);
  }
  for (const Memory& each : hardware.memories) {
    const MemoryId memory = hardware.index_of(each);
    for (auto& [first, segment] : segments_[memory]) segment.bytes.resize((segment.end - first) * instances(memory));
  }
}

Cells ChipMemory::on_core(MemoryId memory, Bytes address, Bytes bytes, std::int64_t core, std::int64_t bits) {
  const std::int64_t cores = instances(memory);
  Cells cells{.bits = bits, .stride = cores, .memory = memory, .address = address};
  auto found = segments_[memory].upper_bound(address);
  if (found == segments_[memory].begin() || address >= (--found)->second.end) return cells;
  cells.data = &found->second.bytes[(address - found->first) * cores + core % cores];
  cells.size_bits = std::min(bytes, found->second.end - address) * 8;
  return cells;
}

Cells ChipMemory::whole(const Buffer* buffer, std::int64_t bits) {
  if (buffer == nullptr) return {.bits = bits};
  Cells cells = on_core(buffer->memory, buffer->address, buffer->bytes, 0, bits);
  cells.cores = std::exchange(cells.stride, 1);
  cells.size_bits *= cells.cores;
  return cells;
}

}  // namespace ledge::machine
