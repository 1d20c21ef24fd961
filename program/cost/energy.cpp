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
  for (ByOperand<double>* amounts : {&array_bytes, &link_bytes}) {
    for (double& bytes : *amounts) bytes *= times;
  }
}

Activity array_activity(const TiledLoops& loops, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                        const ByOperand<double>& accesses) {
  Activity activity;
  const bool weighted = uses[slot(Operand::weights)].share > 0;
  (weighted ? activity.macs : activity.vector_operations) =
      product_over<&TiledLoop::extent>(loops, kAllLoops) * array.density;
  for (const Operand operand : kOperands) {
    activity.array_bytes[slot(operand)] = accesses[slot(operand)] * bytes_an_access(uses, operand);
  }
  return activity;
}

double Energy::total_pj() const {
  // The order of the sum decides its last digit, which stored results hold, so it is not left to std::reduce.
  static_assert(kMostMemories % 4 == 0);
  double sum = std::accumulate(off_chip_pj.begin(), off_chip_pj.end(), arithmetic_pj);
  for (std::size_t i = 0; i < memory_pj.size(); i += 4)
    sum += (memory_pj[i] + memory_pj[i + 1]) + (memory_pj[i + 2] + memory_pj[i + 3]);
  return sum;
}

EnergyModel::EnergyModel(const Hardware& hardware)
    : hardware_(&hardware),
      mac_pj_(hardware.technology.mac_pj * multiplier_scale(hardware.bits)),
      vector_operation_pj_(hardware.technology.vector_operation_pj),
      channels_(hardware) {
  const Technology& table = hardware.technology;
  for (std::size_t index = 0; index < hardware.memories.size(); ++index) {
    byte_pj_[index] =
        at_capacity(table.sram_sizes_bytes, table.sram_byte_pj, hardware.memories[index].size_bytes, true);
  }
  for (const Operand operand : kOperands) {
    innermost_[slot(operand)] = hardware.index_of(hardware.memory_for(operand));
    has_outer_ = has_outer_ || &hardware.outer_memory_for(operand) != &hardware.memory_for(operand);
  }
}

void EnergyModel::add_outside_memories(const Activity& activity, Energy& energy) const {
  energy.arithmetic_pj += activity.macs * mac_pj_ + activity.vector_operations * vector_operation_pj_;
  for (const Operand operand : kOperands) {
    const Channel& channel = channels_.of(operand, activity.computed_weights);
    energy.off_chip_pj[channel.id] += activity.link_bytes[slot(operand)] * channel.byte_pj;
  }
}

void EnergyModel::add(const Activity& activity, Energy& energy) const {
  add_outside_memories(activity, energy);
  for (const Operand operand : kOperands) {
    const std::size_t i = slot(operand);
    const double kept = operand == Operand::inputs ? activity.kept_bytes : 0;
    energy.memory_pj[innermost_[i]] +=
        (activity.array_bytes[i] + activity.link_bytes[i] + kept) * byte_pj_[innermost_[i]];
    if (!has_outer_) continue;
    for (const Memory& memory : hardware_->memories) {
      const MemoryId id = hardware_->index_of(memory);
      if (memory.holds(operand) && id != innermost_[i])
        energy.memory_pj[id] += 2 * activity.link_bytes[i] * byte_pj_[id];
    }
  }
}

void EnergyModel::add(const Activity& activity, const MemoryBytes& bytes, Energy& energy) const {
  add_outside_memories(activity, energy);
  for (std::size_t id = 0; id < hardware_->memories.size(); ++id) energy.memory_pj[id] += bytes[id] * byte_pj_[id];
}

}  // namespace ledge
