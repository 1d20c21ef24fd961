#include "program/cost/area.hpp"

#include <algorithm>
#include <bit>

#include "configs/channels.hpp"
#include "program/cost/array_work.hpp"
#include "program/cost/technology_table.hpp"

namespace ledge {
namespace {

/// A two-way multiplexer's area, in flip-flops.
constexpr double kMultiplexer = 0.41;

/// The flip-flops of one cell of a systolic array.
double cell_bits(const DataflowLoops& flow, const Array& array, const OperandBits& bits) {
  const LoopSet sides = flow.on_rows | flow.on_columns;
  const std::int64_t factors = bits.inputs + bits.weights;
  // Unless the array stops to shift its sums out, a second register holds them while they leave.
  if ((sides & kReductionLoops).empty()) return real(factors + bits.accumulators * (array.drains_outputs ? 1 : 2));
  // A sum that is handed on has added no more products than the array has rows.
  const auto carry = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(array.rows - 1)));
  const std::int64_t stationary = (sides & kFilterLoops).empty() ? bits.inputs : bits.weights;
  return real(factors + std::min(bits.accumulators, factors + carry) + (array.weight_buffers - 1) * stationary);
}

/// Those of one core's array.
double register_bits(const Array& array, const OperandBits& bits) {
  const double rows = real(array.rows);
  const double columns = real(array.columns);
  // Each lane adds down a tree, so only the weights are held in the cells.
  if (array.kind == ArrayKind::dot_product) {
    return rows * columns * real(bits.weights) + rows * real(bits.inputs) + columns * real(bits.accumulators);
  }
  if (array.dataflow != Dataflow::flexible || array.names_loops())
    return rows * columns * cell_bits(array.flow(), array, bits);
  // A flexible cell has the registers of its costliest dataflow, and a choice of source for each.
  double most = 0;
  for (const Dataflow flow : {Dataflow::weight_stationary, Dataflow::output_stationary, Dataflow::input_stationary}) {
    most = std::max(most, cell_bits(kDataflows[slot(flow)], array, bits));
  }
  return rows * columns * most * (1 + kMultiplexer);
}

double cells_mm2(const Memory& memory, const Technology& table) {
  return real(memory.size_bytes) / 1024 *
         at_capacity(table.sram_sizes_bytes, table.sram_kib_mm2, memory.size_bytes, false);
}

/// With the means to reach the cells. A rate that never limits stands for no particular circuit, and costs nothing.
double instance_mm2(const Memory& memory, const Hardware& hardware) {
  const Technology& table = hardware.technology;
  const double cells = cells_mm2(memory, table);
  if (memory.port_bytes == 0) return cells + memory.bytes_per_second / hardware.clock_hz * table.port_byte_mm2;
  const double side = 1 + table.port_growth * real(memory.ports - 1);
  return cells * side * side + real(memory.banks - 1) * table.bank_mm2 +
         real(memory.banks * memory.ports) * real(memory.port_bytes) * table.port_byte_mm2;
}

}  // namespace

Silicon Area::total() const {
  Silicon sum = arithmetic;
  sum += registers;
  sum += fixed;
  for (const Silicon& memory : memories) sum += memory;
  for (const Silicon& channel : channels) sum += channel;
  return sum;
}

Area area_of(const Hardware& hardware) {
  const Technology& table = hardware.technology;
  // The other policies stand for a given chip or tool, and leave no design to choose.
  const bool designed = hardware.mapping == MappingPolicy::search;
  const auto logic = [&](double mm2) { return Silicon{mm2, mm2 * table.logic_watts_per_mm2}; };
  const double cores = real(hardware.grid.cores());
  const double cells = real(hardware.array.rows * hardware.array.columns);
  Area area{.arithmetic = logic(cores * cells * table.mac_mm2 * multiplier_scale(hardware.bits) +
                                cores * real(hardware.array.vector_lanes) * table.vector_lane_mm2),
            .fixed = logic(table.fixed_mm2)};
  for (std::size_t index = 0; index < hardware.memories.size(); ++index) {
    const Memory& memory = hardware.memories[index];
    const double mm2 = (designed ? instance_mm2(memory, hardware) * real(memory.instances) : cells_mm2(memory, table)) *
                       (memory.shared ? 1 : cores);
    area.memories[index] = {mm2, mm2 * table.sram_watts_per_mm2};
  }
  if (!designed) return area;

  area.registers = logic(cores * register_bits(hardware.array, hardware.bits) * table.register_bit_mm2);
  const Channels channels(hardware);
  ByOperand<double> gigabytes_per_second{};
  for (const Operand operand : kOperands) {
    const Channel& channel = channels[operand];
    const bool stores_on_link = operand == Operand::outputs && channel.memory == nullptr;
    const double rate = stores_on_link ? hardware.link.outbound_bytes_per_second() : channel.load_bytes_per_second;
    gigabytes_per_second[channel.id] = std::max(gigabytes_per_second[channel.id], rate / 1e9);
  }
  for (std::size_t id = 0; id < area.channels.size(); ++id) {
    area.channels[id] = {gigabytes_per_second[id] * table.link_mm2, gigabytes_per_second[id] * table.link_watts};
  }
  return area;
}

}  // namespace ledge
