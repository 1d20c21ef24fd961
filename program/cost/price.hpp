// The cost model: the cycles, accesses and energy of a program's steps, in closed form.
#pragma once

#include "program/cost/energy.hpp"
#include "program/cost/link.hpp"
#include "program/program.hpp"

namespace ledge {

/// Counts of elements.
struct Accesses {
  ByOperand<std::int64_t> on_chip{};   ///< That the arrays and lanes read or write.
  ByOperand<std::int64_t> off_chip{};  ///< That are loaded, or for outputs stored.
};

/// The cycles of compute that do no useful work, by the rule that they are owed to.
inline constexpr std::array kLossRules{Rule::idle_rows,      Rule::idle_columns, Rule::idle_cores,
                                       Rule::fill_and_drain, Rule::issue,        Rule::core_sums};
using Losses = std::array<double, kLossRules.size()>;

/// The memory on chip that holds a step up most, and how long it is busy.
struct MemoryBound {
  MemoryId memory = kOffChip;  ///< If none has a limit.
  Cycles cycles = 0;
};

/// One step over all its bands, with the transfers that run beside its compute.
struct StepPrice {
  Cycles compute = 0;
  Losses losses{};  ///< Left out where a vendor's compiler decides how the array is used.
  Stall link_stall;
  Rule link_rule = Rule::memory_stall;  ///< What that stall is owed to.
  Cycles port_stall = 0;                ///< For memories on chip.
  MemoryBound bound;
  Accesses accesses;
};

/// What one warm inference uses up. The host's share is not modelled.
struct Consumption {
  Energy energy;
  Bytes off_chip_bytes = 0;  ///< Over the link, both ways.
};

struct BandWork;

/// Prices the steps of one program. The program and the hardware must outlive it.
class CostModel {
 public:
  CostModel(const Program& program, const Hardware& hardware);

  /// Also adds to `used`.
  StepPrice price(const Step& step, Consumption& used) const;
  /// Adds what the transfers use that run beside no step's compute.
  void add_other_transfers(Consumption& used) const;

 private:
  void add_stalls(const Step& step, const Band& band, double tiles, double compute, StepPrice& price) const;
  /// Books the work of `band.count` bands, and returns their activity.
  Activity add_work(const Step& step, const Band& band, const BandWork& work, StepPrice& price,
                    Consumption& used) const;
  void add_through_levels(const Step& step, const Band& band, StepPrice& price, Consumption& used) const;

  const Program& program_;
  const Hardware& hardware_;
  LinkTiming link_;
  EnergyModel energy_;
  bool counts_losses_;
};

}  // namespace ledge
