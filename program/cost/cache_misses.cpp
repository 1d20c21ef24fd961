#include "program/cost/cache_misses.hpp"

#include <algorithm>
#include <span>

namespace ledge {
namespace {

/// What some of the loops touch, in lines.
struct Body {
  ByOperand<double> lines{};
  /// The room that each operand needs to be found again. Rows whose pitch is a power of two fall into few of the
  /// cache's sets, so a narrow tile of them needs as much room as a wide one.
  ByOperand<double> room{};
  double repeats = 1;  ///< By the loops outside it.
};

Body body_of(const Nest& nest, const ByLoop<double>& size, const ByOperand<double>& element_bytes,
             const Hardware& hardware) {
  const auto [n, g, p, q, k, c, r, s] = size;
  const auto window = [&](double outputs, double taps, double stride, double dilation, std::int64_t inputs) {
    const double reach = (taps - 1) * dilation + 1;
    const double read =
        hardware.dma.loads_skipped ? outputs * stride + reach - 1 : (outputs - 1) * std::min(stride, reach) + reach;
    return std::min(read, real(inputs));
  };
  const ByOperand<double> rows{n * window(p, r, nest.row_stride, nest.row_dilation, nest.input_rows) *
                                   window(q, s, nest.column_stride, nest.column_dilation, nest.input_columns),
                               c * r * s, n * p * q};
  const ByOperand<double> widths{g * c, g * k, g * k};
  const ByOperand<std::int64_t> pitches{nest.groups * nest.channels, nest.groups * nest.filters,
                                        nest.groups * nest.filters};
  const double line = real(hardware.system_cache.line_bytes);
  Body body;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double pitch = real(pitches[i]) * element_bytes[i] / line;
    // Whole rows lie end to end, and share the lines between them.
    body.lines[i] = rows[i] * std::min(pitch, whole(widths[i] * element_bytes[i] / line));
    body.room[i] = std::max(body.lines[i], rows[i] * real(pitches[i] & -pitches[i]) * element_bytes[i] / line);
  }
  const double all = body.lines[0] + body.lines[1] + body.lines[2];
  for (std::size_t i = 0; i < rows.size(); ++i) body.room[i] += all - body.lines[i];
  return body;
}

double hit_share(double room_lines, Bytes size_bytes, const SystemCache& cache) {
  const double fitting = real(size_bytes) / real(cache.line_bytes) / room_lines;
  if (!(fitting < 1)) return size_bytes > 0 ? 1 : 0;
  double share = 1;
  for (std::int64_t i = 0; i < cache.sharpness; ++i) share *= fitting;
  return share;
}

ByOperand<double> misses_in(std::span<const Body> bodies, Bytes size_bytes, const SystemCache& cache) {
  const Body& layer = bodies.back();
  const double found = cache.warm ? hit_share(layer.lines[0] + layer.lines[1] + layer.lines[2], size_bytes, cache) : 0;
  ByOperand<double> misses{};
  for (std::size_t i = 0; i < misses.size(); ++i) {
    misses[i] = bodies[0].lines[i] * bodies[0].repeats;
    for (std::size_t depth = 1; depth < bodies.size(); ++depth) {
      const double saved = std::max(0.0, misses[i] - bodies[depth].lines[i] * bodies[depth].repeats);
      misses[i] -= saved * hit_share(bodies[depth - 1].room[i], size_bytes, cache);
    }
    misses[i] *= 1 - found;
  }
  return misses;
}

}  // namespace

CacheMisses cache_misses(const Nest& nest, const TiledLoops& loops, const LoopOrder& order,
                         const ByOperand<double>& element_bytes, const Hardware& hardware) {
  ByLoop<double> size{};
  for (const Loop loop : kLoops) size[slot(loop)] = loops[slot(loop)]->tile;
  double repeats = product_over<&TiledLoop::trips>(loops, kAllLoops);
  std::array<Body, kLoopCount + 1> bodies;
  std::size_t count = 0;
  const auto add_body = [&] {
    bodies[count] = body_of(nest, size, element_bytes, hardware);
    bodies[count++].repeats = repeats;
  };
  add_body();
  for (std::size_t depth = order.size(); depth-- > 0;) {
    const Loop loop = order[depth];
    const TiledLoop& cut = *loops[slot(loop)];
    if (cut.trips == 1) continue;
    size[slot(loop)] = cut.extent;
    repeats /= cut.trips;
    add_body();
  }
  const SystemCache& cache = hardware.system_cache;
  const std::span<const Body> all = std::span(bodies).first(count);
  CacheMisses misses{misses_in(all, cache.size_bytes, cache), misses_in(all, cache.outer_size_bytes, cache)};
  for (std::size_t i = 0; i < misses.outer.size(); ++i) misses.outer[i] = std::min(misses.outer[i], misses.inner[i]);
  return misses;
}

}  // namespace ledge
