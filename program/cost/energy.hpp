#pragma once

#include <array>

#include "configs/channels.hpp"
#include "program/cost/footprint.hpp"

namespace ledge {

/// What the hardware does, in the terms that cost energy.
struct Activity {
  double macs = 0;
  double vector_operations = 0;
  ByOperand<double> array_bytes{};  ///< Read and written by the arrays and vector lanes.
  ByOperand<double> link_bytes{};
  double kept_bytes = 0;          ///< Finished outputs, written where later layers read them.
  bool computed_weights = false;  ///< As in `Channels::of`.

  /// Does the same work `times` in all.
  void repeat(double times);
};

/// The arithmetic of these loops, and its `accesses` in bytes.
Activity array_activity(const TiledLoops& loops, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                        const ByOperand<double>& accesses);

/// In the order of `Hardware::memories`.
using MemoryBytes = std::array<double, kMostMemories>;

/// Dynamic energy on the accelerator and its link.
struct Energy {
  double arithmetic_pj = 0;
  ByOperand<double> off_chip_pj{};                ///< By `Channel::id`.
  std::array<double, kMostMemories> memory_pj{};  ///< In the order of `Hardware::memories`.

  double total_pj() const;
};

/// The hardware's table, looked up for each of its memories.
class EnergyModel {
 public:
  explicit EnergyModel(const Hardware& hardware);

  /// With each operand in the memory beside the array. Any further out only pass on what crosses the link.
  void add(const Activity& activity, Energy& energy) const;
  /// With what each memory moves counted already.
  void add(const Activity& activity, const MemoryBytes& bytes, Energy& energy) const;

 private:
  void add_outside_memories(const Activity& activity, Energy& energy) const;

  const Hardware* hardware_;
  double mac_pj_;
  double vector_operation_pj_;
  Channels channels_;
  MemoryBytes byte_pj_{};
  ByOperand<MemoryId> innermost_{};
  bool has_outer_ = false;
};

}  // namespace ledge
