#pragma once

#include <array>
#include <vector>

#include "program/cost/price.hpp"

namespace ledge {

enum class Engine : std::uint8_t { analytic, systemc };

enum class StallCause : std::uint8_t { link_bandwidth, link_latency, bank_conflict };

inline constexpr std::size_t kStallCauseCount = 3;

/// One operator of the source.
struct LayerEstimate {
  Cycles compute = 0;
  std::array<Cycles, kStallCauseCount> stalls{};
  Nanoseconds latency = 0;  ///< All that is booked to the layer, transfers and host time included.
  Accesses accesses;
  MemoryBound bound;

  Cycles cycles() const { return compute + stalls[0] + stalls[1] + stalls[2]; }
};

/// How long a program takes.
struct Estimate {
  std::vector<LayerEstimate> layers;
  Ledger ledger;  ///< Of cycles and of the latency of a warm inference.
  Consumption used;
  Cycles compute_cycles = 0;
  Nanoseconds first_latency = 0;
  // These three add up to the warm latency.
  Nanoseconds compute_time = 0;
  Nanoseconds link_time = 0;  ///< What compute does not hide, and the cost of each call.
  Nanoseconds host_time = 0;

  Cycles total_cycles() const { return ledger.totals()[Account::cycles]; }
  Nanoseconds steady_latency() const { return ledger.totals()[Account::latency_ns]; }
};

/// Refills `estimate`. Threads that use the SystemC engine take turns.
void simulate(const Program& program, const Hardware& hardware, Engine engine, Estimate& estimate);

}  // namespace ledge
