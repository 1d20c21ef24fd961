#pragma once

#include <array>

#include "configs/channels.hpp"
#include "program/cost/footprint.hpp"

namespace ledge {

/// What the hardware does, in the terms that cost energy.
struct Activity {
  double macs = 0;
  double vector_operations = 0;
  ByOperand<double> array_bytes{};    ///< Read and written by the arrays and vector lanes.
  ByOperand<double> touched_bytes{};  ///< The same, if the work on a tile touched each of its bytes once.
  ByOperand<double> tile_bytes{};     ///< Of one tile, on one core.
  ByOperand<double> link_bytes{};
  double kept_bytes = 0;          ///< Finished outputs, written where later layers read them.
  bool computed_weights = false;  ///< As in `Channels::of`.

  /// Does the same work `times` in all.
  void repeat(double times);
};

/// The arithmetic of these loops, and its `accesses` in bytes.
Activity array_activity(const TiledLoops& loops, const ByOperand<OperandUse>& uses, const ByOperand<double>& accesses);

/// Fills in what only an inner level of memory needs.
void add_tile_sizes(const Footprints& tiles, const ByOperand<OperandUse>& uses, Activity& activity);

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

  void add(const Activity& activity, Energy& energy) const;

 private:
  struct Store {
    std::size_t memory = 0;
    double byte_pj = 0;
    double size_bytes = 0;
  };
  struct Hierarchy {
    std::array<Store, kMostMemories> levels;  ///< From the array outwards.
    std::size_t count = 0;
  };

  double mac_pj_;
  double vector_operation_pj_;
  Channels channels_;
  std::array<Hierarchy, 3> hierarchies_;
};

}  // namespace ledge
