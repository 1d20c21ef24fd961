#pragma once

#include <vector>

#include "configs/field.hpp"

namespace ledge {

/// What operations and storage cost in energy and area. The defaults are 45 nm; docs/arrays.md has their sources.
struct Technology {
  double mac_pj = 0.3;
  double vector_operation_pj = 0.1;
  double off_chip_byte_pj = 160;
  double mac_mm2 = 419e-6;
  double vector_lane_mm2 = 419e-6;
  double fixed_mm2 = 0;
  std::vector<double> sram_sizes_bytes{8 << 10, 32 << 10, 1 << 20};
  std::vector<double> sram_byte_pj{1.25, 2.5, 12.5};
  std::vector<double> sram_kib_mm2{0.0057, 0.0047, 0.004};
};

std::vector<Field> technology_fields(Technology& technology);

/// Throws InputError, naming the hardware, unless the three SRAM lists form a table.
void check_technology(const Technology& technology, std::string_view hardware_name);

}  // namespace ledge
