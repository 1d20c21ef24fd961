#pragma once

#include <vector>

#include "sim/estimate.hpp"

namespace ledge {

/// Each of the DMA's queues has one.
enum class Track : std::uint8_t { layers, array, input_loads, weight_loads, output_loads, stores, host };

enum class SpanKind : std::uint8_t { layer, compute, stall, transfer, host };

struct Span {
  Track track{};
  SpanKind kind{};
  Rule rule{};
  StallCause cause{};  ///< Of a stall.
  LayerId layer = kWholeModel;
  Cycles start = 0;
  Cycles end = 0;
  Bytes bytes = 0;
};

/// The first inference, as the SystemC engine runs it.
struct Timeline {
  /// Past this many, only the spans of whole layers are kept.
  static constexpr std::size_t kMostSpans = 400'000;

  std::vector<Span> spans;
  bool truncated = false;
};

Timeline record_timeline(const Program& program, const Hardware& hardware);

}  // namespace ledge
