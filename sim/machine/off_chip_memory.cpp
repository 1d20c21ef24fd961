#include "sim/machine/off_chip_memory.hpp"

#include <stdexcept>

#include "configs/channels.hpp"
#include "sim/machine/queues.hpp"
#include "sim/machine/rows.hpp"

namespace ledge::machine {
namespace {

/// Only a DMA that moves rows, with a bound on its requests in flight, waits for a cache.
bool waits_for_cache(const Program& program, const Hardware& hardware) {
  return hardware.system_cache.size_bytes > 0 && hardware.dma.in_flight > 0 && !program.requests.empty();
}

LineCache cache_of(Bytes size_bytes, const Program& program, const Hardware& hardware) {
  // A cache larger than this holds all of any run that ends in good time.
  constexpr std::int64_t kMostLines = 1 << 24;
  const Bytes line = hardware.system_cache.line_bytes;
  return {waits_for_cache(program, hardware) ? std::min(size_bytes / line, kMostLines) * line : 0, line};
}

}  // namespace

OffChipModel::OffChipModel(const Program& program, const Hardware& hardware, std::span<std::byte> bytes)
    : program_(program),
      hardware_(hardware),
      bytes_(bytes),
      link_latency_(checked_round(hardware.link.latency_seconds * hardware.clock_hz)),
      inner_(cache_of(hardware.system_cache.size_bytes, program, hardware)),
      outer_(cache_of(hardware.system_cache.outer_size_bytes, program, hardware)) {
  const Channels channels(hardware, program.link_per_operand);
  for (const Operand operand : kOperands) {
    const Channel& channel = channels[operand];
    cached_[channel.id] = channel.memory == nullptr && waits_for_cache(program, hardware);
    latencies_[channel.id] = checked_round(cached_[channel.id] ? hardware.system_cache.hit_cycles
                                                               : channel.latency_seconds * hardware.clock_hz);
  }
  if (!waits_for_cache(program, hardware) || !hardware.system_cache.warm) return;
  rehearsal_ = std::make_unique<CommandStream>(program, hardware);
  rehearsing_ = rehearsal_->next(rehearsed_);
}

BusTraits OffChipModel::traits() const {
  constexpr Cycles kLookahead = 32;
  return {.block_bytes = bytes_.empty() ? 0 : kLongestRequest,
          .lookahead = program_.requests.empty() ? 0 : kLookahead,
          .landing = waits_for_cache(program_, hardware_) ? link_latency_ : 0};
}

std::optional<Answer> OffChipModel::send(const Request& request, Cycles at) {
  if (!bytes_.empty()) {
    if (request.address < 0 || request.address + request.bytes > std::ssize(bytes_))
      throw std::logic_error("a transfer lies outside off-chip memory");
    std::byte* const place = bytes_.data() + request.address;
    std::copy_n(request.store ? request.data : place, request.bytes, request.store ? place : request.data);
  }
  if (cached_[request.channel]) {
    warm_up(request.job->command.step);
    // Misses come in runs. As many are filled side by side as requests may be in flight, and nothing passes them.
    fill_cycles_ += touch(request.address, request.bytes, request.store) / static_cast<double>(hardware_.dma.in_flight);
    const auto whole = static_cast<Cycles>(fill_cycles_);
    fill_cycles_ -= static_cast<double>(whole);
    at += whole;
  }
  return Answer{at, checked_add(at, latencies_[request.channel])};
}

double OffChipModel::touch(Bytes address, Bytes bytes, bool store) {
  const SystemCache& cache = hardware_.system_cache;
  double cycles = 0;
  for (std::int64_t line = address / cache.line_bytes; line * cache.line_bytes < address + bytes; ++line) {
    if (inner_.touch(line)) continue;
    cycles += store ? cache.store_miss_cycles : cache.miss_cycles;
    if (!outer_.touch(line)) cycles += cache.outer_miss_cycles;
  }
  return cycles;
}

/// Leaves the caches as they are once the step has run again and again: with nothing but its own lines.
void OffChipModel::warm_up(StepId step) {
  if (!rehearsing_ || rehearsed_.step > step) return;
  inner_.clear();
  outer_.clear();
  for (; rehearsing_ && rehearsed_.step <= step; rehearsing_ = rehearsal_->next(rehearsed_)) {
    if (rehearsed_.kind != CommandKind::load && rehearsed_.kind != CommandKind::store) continue;
    for (RowCursor rows(rehearsed_.blocks, false); !rows.done(); rows.next())
      touch(rows.row().address(), rows.row().bytes(), false);
  }
}

}  // namespace ledge::machine
