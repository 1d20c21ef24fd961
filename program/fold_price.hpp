#pragma once

#include "program/array_cycles.hpp"
#include "program/price.hpp"

// The price of a step under `mapping: fixed_folds`, which is SCALE-Sim's: layers are independent, column folds are
// the outer loop, and each operand has a double buffer and a link of its own.
namespace ledge {

/// One operand's way between DRAM and its double buffer.
struct FoldTraffic {
  Bytes working_set = 0;  ///< What one half of the buffer must hold for nothing to be fetched twice.
  Bytes half_buffer = 0;
  std::int64_t elements = 0;
  Bytes bytes = 0;
  bool refetched = false;

  /// The first half is filled before the layer's first cycle, and the last is drained after its last.
  Bytes off_clock_bytes() const { return std::min(bytes, half_buffer); }
};

struct FoldPlan {
  Folding folding;  ///< Of one group.
  Cycles compute = 0;
  ArrayAccesses sram;
  std::array<FoldTraffic, 3> traffic;  ///< By operand.
};

FoldPlan plan_folds(const Program& program, const Step& step, const Hardware& hardware);

/// The rate of an operand's own link; 0 is unlimited.
double fold_bytes_per_cycle(const Hardware& hardware, Operand operand);

StepPrice price_fold_step(const Program& program, const Step& step, const Hardware& hardware);

/// Visits one piece of work for each swap of the buffers' halves. The off-clock bytes are in none of them.
void walk_fold_step(const Program& program, const Step& step, const Hardware& hardware,
                    const std::function<void(const Work&)>& visit);

}  // namespace ledge
