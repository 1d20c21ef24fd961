#include "program/cost/energy.hpp"

#include <algorithm>
#include <numeric>

#include "program/cost/technology_table.hpp"

namespace ledge {
namespace {

/// Each write of a sum is read again, to add to it or to hand it on.
double bytes_an_access(const ByOperand<OperandUse>& uses, Operand operand) {
  return real(uses[slot(operand)].bits) / (operand == Operand::outputs ? 4 : 8);
}

}  // namespace

void Activity::repeat(double times) {
  macs *= times;
  vector_operations *= times;
  kept_bytes *= times;
  for (ByOperand<double>* amounts : {&array_bytes, &touched_bytes, &link_bytes}) {
    for (double& bytes : *amounts) bytes *= times;
  }
}

Activity array_activity(const TiledLoops& loops, const ByOperand<OperandUse>& uses, const ByOperand<double>& accesses) {
  Activity activity;
  const bool weighted = uses[slot(Operand::weights)].share > 0;
  (weighted ? activity.macs : activity.vector_operations) = product_over<&TiledLoop::extent>(loops, kAllLoops);
  for (const Operand operand : kOperands) {
    activity.array_bytes[slot(operand)] = accesses[slot(operand)] * bytes_an_access(uses, operand);
  }
  return activity;
}

void add_tile_sizes(const Footprints& tiles, const ByOperand<OperandUse>& uses, Activity& activity) {
  for (const Operand operand : kOperands) {
    const OperandUse& use = uses[slot(operand)];
    activity.touched_bytes[slot(operand)] =
        tiles.pass(operand) * tiles.sharers(operand) * use.share * bytes_an_access(uses, operand);
    activity.tile_bytes[slot(operand)] = tiles.share(operand) * real(use.bits) / 8;
  }
}

double Energy::total_pj() const {
  return std::reduce(memory_pj.begin(), memory_pj.end(),
                     std::reduce(off_chip_pj.begin(), off_chip_pj.end(), arithmetic_pj));
}

EnergyModel::EnergyModel(const Hardware& hardware)
    : mac_pj_(hardware.technology.mac_pj * multiplier_scale(hardware.bits)),
      vector_operation_pj_(hardware.technology.vector_operation_pj),
      channels_(hardware) {
  const Technology& table = hardware.technology;
  for (std::size_t index = 0; index < hardware.memories.size(); ++index) {
    const Memory& memory = hardware.memories[index];
    const Store level{index, at_capacity(table.sram_sizes_bytes, table.sram_byte_pj, memory.size_bytes, true),
                      static_cast<double>(memory.size_bytes)};
    for (std::size_t operand = 0; operand < hierarchies_.size(); ++operand) {
      if (!memory.operands[operand]) continue;
      auto& [levels, count] = hierarchies_[operand];
      std::size_t place = count++;
      for (; place > 0 && hardware.memories[levels[place - 1].memory].level > memory.level; --place) {
        levels[place] = levels[place - 1];
      }
      levels[place] = level;
    }
  }
}

void EnergyModel::add(const Activity& activity, Energy& energy) const {
  energy.arithmetic_pj += activity.macs * mac_pj_ + activity.vector_operations * vector_operation_pj_;
  for (std::size_t operand = 0; operand < hierarchies_.size(); ++operand) {
    const auto& [levels, count] = hierarchies_[operand];
    double demand = activity.array_bytes[operand];
    // An inner level keeps what it can of the current tile, and fetches the rest again at every use.
    for (std::size_t i = 0; i + 1 < count; ++i) {
      const double once = std::min(activity.touched_bytes[operand], demand);
      const double missing = 1 - levels[i].size_bytes / std::max(activity.tile_bytes[operand], levels[i].size_bytes);
      const double fetched = once + (demand - once) * missing;
      energy.memory_pj[levels[i].memory] += (demand + fetched) * levels[i].byte_pj;
      demand = fetched;
    }
    const Store& outer = levels[count - 1];
    const double kept = operand == static_cast<std::size_t>(Operand::inputs) ? activity.kept_bytes : 0;
    energy.memory_pj[outer.memory] += (demand + activity.link_bytes[operand] + kept) * outer.byte_pj;
    const Channel& channel = channels_.of(kOperands[operand], activity.computed_weights);
    energy.off_chip_pj[channel.id] += activity.link_bytes[operand] * channel.byte_pj;
  }
}

}  // namespace ledge
