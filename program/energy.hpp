#pragma once

#include <array>

#include "configs/hardware.hpp"

namespace ledge {

/// What the hardware does, in the terms that cost energy. The arrays are by operand.
struct Activity {
  double macs = 0;
  double vector_operations = 0;
  std::array<double, 3> array_bytes{};  ///< Read and written by the arrays and vector units.
  std::array<double, 3> piece_bytes{};  ///< The same, if each piece touched each byte of its tiles once.
  std::array<double, 3> tile_bytes{};   ///< Of one tile, on one tile of the grid.
  std::array<double, 3> link_bytes{};
  double kept_bytes = 0;  ///< Finished outputs, written where later layers read them.
};

/// Dynamic energy on the accelerator and its link.
struct Energy {
  double arithmetic_pj = 0;
  double off_chip_pj = 0;
  std::array<double, kMostMemories> memory_pj{};  ///< In the order of `Hardware::memories`.

  double total_pj() const;
};

/// The hardware's table, looked up for each of its memories.
class EnergyModel {
 public:
  explicit EnergyModel(const Hardware& hardware);

  void add(const Activity& activity, Energy& energy) const;

 private:
  struct Level {
    std::size_t memory = 0;
    double byte_pj = 0;
    double size_bytes = 0;
  };
  struct Hierarchy {
    std::array<Level, kMostMemories> levels;  ///< From the array outwards.
    std::size_t count = 0;
  };

  double mac_pj_;
  double vector_operation_pj_;
  double off_chip_byte_pj_;
  std::array<Hierarchy, 3> hierarchies_;
};

struct Area {
  double arrays_mm2 = 0;
  double vector_units_mm2 = 0;
  double fixed_mm2 = 0;
  std::array<double, kMostMemories> memory_mm2{};  ///< In the order of `Hardware::memories`.

  double total_mm2() const;
};

Area area_of(const Hardware& hardware);

}  // namespace ledge
