#include "program/cost/dma.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace ledge {
namespace {

/// The loops that a row may run along, innermost first.
std::span<const Loop> row_axes(Operand operand, DmaRows kind) {
  using enum Loop;
  static constexpr ByOperand<std::array<Loop, 5>> kAxes{{{channels, groups, columns, rows, batch},
                                                         {filters, groups, channels, kernel_columns, kernel_rows},
                                                         {filters, groups, columns, rows, batch}}};
  constexpr std::size_t kWithinPixel = 2;
  return std::span(kAxes[slot(operand)]).first(kind == DmaRows::pixels ? kWithinPixel : kAxes[0].size());
}

/// A row holds whole axes up to the first that is cut, and a tile of that one.
struct RowShape {
  double full = 1;   ///< Elements, in a full tile.
  double last = 1;   ///< In the last tile.
  double trips = 1;  ///< Rows side by side.
  double pitch = 1;  ///< Elements of all those.
};

RowShape row_shape(const Footprints& tiles, Operand operand, DmaRows rows) {
  double inner = 1;
  for (const Loop axis : row_axes(operand, rows)) {
    const TiledLoop& loop = *tiles.loops[slot(axis)];
    if (operand == Operand::inputs && (axis == Loop::rows || axis == Loop::columns)) {
      // Windows overlap and are clipped, so their rows are taken at the mean length.
      const double windows =
          loop.trips * tiles.loops[slot(axis == Loop::rows ? Loop::kernel_rows : Loop::kernel_columns)]->trips;
      inner *= std::max(1.0, std::round(tiles.reads[axis == Loop::rows ? 0 : 1]->all / windows));
      if (windows > 1) break;
    } else if (loop.trips > 1) {
      return {inner * loop.tile, inner * loop.last, loop.trips, inner * loop.extent};
    } else {
      inner *= loop.extent;
    }
  }
  return {inner, inner, 1, inner};
}

}  // namespace

double row_elements(const Footprints& tiles, Operand operand, DmaRows rows) {
  return row_shape(tiles, operand, rows).full;
}

/// The mean over all places at which such a row can start.
const RowSplitter::Row& RowSplitter::split(Bytes bytes, Bytes spacing, Bytes burst) const {
  Row& row = known_[static_cast<std::size_t>(bytes * 5 + bytes / 64 + spacing) % known_.size()];
  if (row.bytes == bytes && row.spacing == spacing && row.burst == burst) return row;
  row = {bytes, spacing, burst};
  const Bytes largest = std::max(hardware_.dma.request_bytes, burst);
  constexpr std::int64_t kMostPlaces = 64;
  const Bytes step = round_up(ceil_div(largest, kMostPlaces), spacing);
  double places = 0;
  for (Bytes start = offset_bytes_ % spacing; start < largest; start += step, ++places) {
    const Bytes end = start + bytes;
    if (hardware_.dma.request_bytes == 0) {
      row.requests += 1;
      row.wire_bytes += real(round_up(end, burst));
      continue;
    }
    // The part of the row in one block of the largest size takes the smallest aligned block that holds it.
    const auto add = [&](Bytes first, Bytes last) {
      Bytes block = burst;
      while (block < largest && first / block != last / block) block *= 2;
      row.requests += 1;
      row.wire_bytes += real(std::min(block, largest));
    };
    add(start, std::min(end, largest) - 1);
    if (end <= largest) continue;
    const std::int64_t whole_blocks = (end - 1) / largest - 1;
    row.requests += real(whole_blocks);
    row.wire_bytes += real(whole_blocks * largest);
    add(0, (end - 1) % largest);
  }
  row.requests /= places;
  row.wire_bytes /= places;
  return row;
}

Requests RowSplitter::pass(const Footprints& tiles, Operand operand, std::int64_t bits, Bytes burst) const {
  const RowShape shape = row_shape(tiles, operand, hardware_.dma.rows);
  const auto bytes = [bits](double elements) {
    return std::max<Bytes>(1, checked_round(whole(elements * real(bits) / 8)));
  };
  const Bytes largest = std::max(hardware_.dma.request_bytes, burst);
  const Bytes spacing = std::gcd(std::gcd(bytes(shape.full), bytes(shape.pitch)), largest);
  const double runs = tiles.pass(operand) / shape.pitch;
  Requests requests;
  const auto add = [&](double elements, double rows) {
    const Row& row = split(bytes(elements), spacing, burst);
    requests.count += rows * row.requests;
    requests.wire_bytes += rows * row.wire_bytes;
  };
  add(shape.last, runs);
  if (shape.trips > 1) add(shape.full, runs * (shape.trips - 1));
  return requests;
}

double dma_cycles(const Requests& requests, bool store, const Channel& channel, const Hardware& hardware) {
  const Dma& dma = hardware.dma;
  const double rate = channel.bytes_per_second(store);
  const double each =
      store ? dma.store_cycles : dma.load_cycles + dma.load_cycles_per_column * real(hardware.array.columns);
  const double busy = (rate > 0 ? requests.wire_bytes * hardware.clock_hz / rate : 0) + requests.count * each;
  if (dma.in_flight == 0) return busy;
  const SystemCache& cache = hardware.system_cache;
  const bool cached = cache.size_bytes > 0 && channel.memory == nullptr;
  const double latency = cached ? cache.hit_cycles : channel.latency_seconds * hardware.clock_hz;
  // Requests wait side by side, and hide behind one another's bursts. Misses come in runs, which nothing hides.
  const double missing = requests.misses * (store ? cache.store_miss_cycles : cache.miss_cycles) +
                         requests.outer_misses * cache.outer_miss_cycles;
  return std::max(busy, requests.count * latency / real(dma.in_flight)) + missing / real(dma.in_flight);
}

}  // namespace ledge
