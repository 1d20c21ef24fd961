#include "program/cost/level_time.hpp"

namespace ledge {
namespace {

double element_bytes(const LevelTraffic& traffic, Operand operand) {
  return real(traffic.uses()[slot(operand)].bits) / 8;
}

/// What the instances of a memory that are in use move together each cycle; 0 is unlimited.
double bytes_per_cycle(const LevelTraffic& traffic, const Holding& holding, const Hardware& hardware) {
  const Memory& memory = hardware.memories[holding.memory];
  double rate = memory.bytes_per_cycle(hardware.clock_hz) * real(memory.shared ? 1 : hardware.grid.cores());
  for (std::size_t level = 1; rate > 0 && level <= holding.level; ++level) {
    for (const Loop loop : kLoops) rate *= real(traffic.loops().at(level, loop).most_ways);
  }
  return rate;
}

double cycles_for(double bytes, double rate) { return rate > 0 ? bytes / rate : 0; }

/// Each core adds up a part of the outputs, and sends the rest of its sums to the others.
double core_sum_cycles(const LevelTraffic& traffic, const Hardware& hardware) {
  const double sharers = traffic.loops().ways(kReductionLoops, 0, 1);
  if (sharers == 1) return 0;
  double sums = traffic.accesses()[slot(Operand::outputs)];
  for (const Holding& holding : traffic.holdings(Operand::outputs)) {
    if (hardware.memories[holding.memory].shared) continue;
    sums = holding.drains / traffic.loops().ways(kReductionLoops, 1, holding.level + 1);
    break;
  }
  const double sent = sums * (sharers - 1) / sharers / traffic.loops().ways(kAllLoops, 0, 1);
  return cycles_for(sent * element_bytes(traffic, Operand::outputs),
                    hardware.grid.sum_bytes_per_second / hardware.clock_hz);
}

/// Returns, by memory, the part of that time in which it stands idle too.
std::array<double, kMostMemories> add_blocked(const LevelTraffic& traffic, const Hardware& hardware, LevelTime& time) {
  std::array<double, kMostMemories> idle{};
  double longest = 0;
  for (const Operand operand : kOperands) {
    const std::span<const Holding> holdings = traffic.holdings(operand);
    for (std::size_t i = 1; i < holdings.size(); ++i) {
      const Holding& outer = holdings[i - 1];
      const Holding& inner = holdings[i];
      if (!blocks_array(hardware.memories[inner.memory], operand)) continue;
      const double bytes = element_bytes(traffic, operand);
      const double sending =
          cycles_for((outer.reads + outer.updates) * bytes, bytes_per_cycle(traffic, outer, hardware));
      const double taking = cycles_for((inner.fills + inner.drains) * bytes, bytes_per_cycle(traffic, inner, hardware));
      const double cycles = std::max(sending, taking);
      time.blocked_cycles += cycles;
      for (double& each : idle) each += cycles;
      idle[outer.memory] -= cycles;
      idle[inner.memory] -= cycles;
      if (cycles <= longest) continue;
      longest = cycles;
      time.blocker = sending >= taking ? outer.memory : inner.memory;
    }
  }
  return idle;
}

}  // namespace

MemoryBytes memory_bytes(const LevelTraffic& traffic, const Hardware& hardware) {
  MemoryBytes bytes{};
  for (const Operand operand : kOperands) {
    for (const Holding& held : traffic.holdings(operand)) {
      bytes[held.memory] += (held.reads + held.updates + held.fills + held.drains) * element_bytes(traffic, operand);
    }
  }
  if (traffic.kept() > 0) {
    bytes[hardware.index_of(hardware.outer_memory_for(Operand::inputs))] +=
        traffic.kept() * real(traffic.uses()[slot(Operand::outputs)].stored_bits) / 8;
  }
  return bytes;
}

void add_energy(const Activity& activity, const LevelTraffic& traffic, double times, const Hardware& hardware,
                const EnergyModel& model, Energy& energy) {
  if (!has_inner_levels(traffic.levels())) return model.add(activity, energy);
  MemoryBytes bytes = memory_bytes(traffic, hardware);
  for (double& moved : bytes) moved *= times;
  model.add(activity, bytes, energy);
}

LevelTime level_time(const LevelTraffic& traffic, const Hardware& hardware) {
  LevelTime time{.core_sum_cycles = whole(core_sum_cycles(traffic, hardware))};
  const auto idle = add_blocked(traffic, hardware, time);
  time.blocked_cycles = whole(time.blocked_cycles);
  const MemoryBytes bytes = memory_bytes(traffic, hardware);
  for (const Operand operand : kOperands) {
    for (const Holding& held : traffic.holdings(operand)) {
      const double busy = cycles_for(bytes[held.memory], bytes_per_cycle(traffic, held, hardware));
      // While the array waits for a single buffer, other memories soon have no spare copy left to fill.
      const double cycles = busy + (busy > 0 ? idle[held.memory] : 0);
      if (cycles <= time.busiest_cycles) continue;
      time.busiest_cycles = cycles;
      time.busiest = held.memory;
    }
  }
  time.busiest_cycles = whole(time.busiest_cycles);
  return time;
}

double pipeline_tiles(const LevelTraffic& traffic) {
  double tiles = 1;
  for (const Loop loop : kLoops) tiles *= traffic.loops().at(0, loop).trips;
  const auto passing = std::ranges::count(traffic.levels().front().memories, kPassesBy);
  if (passing == 0 || (tiles > 1 && passing < std::ssize(kOperands))) return std::round(tiles);
  const bool has_inner = traffic.levels().size() > 1;
  return std::max(
      2.0, has_inner ? product_over<&TiledLoop::trips>(traffic.loops().innermost(), kAllLoops) : traffic.work().cycles);
}

bool needs_level_traffic(std::span<const Level> levels, const Hardware& hardware) {
  const auto is_plain = [&](MemoryId id) {
    const Memory& memory = hardware.memories[id];
    return !(memory.sliding_window && memory.holds(Operand::inputs)) && memory.bytes_per_second == 0 &&
           memory.port_bytes == 0;
  };
  return has_inner_levels(levels) || (hardware.grid.sum_bytes_per_second > 0 && hardware.grid.cores() > 1) ||
         !std::ranges::all_of(levels.front().memories, is_plain);
}

}  // namespace ledge
