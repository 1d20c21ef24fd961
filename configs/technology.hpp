#pragma once

#include <vector>

#include "configs/field.hpp"

namespace ledge {

/// What operations and storage cost in energy and area. The defaults are 45 nm; technology.cpp has their sources.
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
  double register_bit_mm2 = 4.522e-6;
  double bank_mm2 = 0.005;
  double port_byte_mm2 = 0.0008;
  double port_growth = 0.41;
  double link_mm2 = 0.3;  ///< For each GB/s, as is `link_watts`.
  double logic_watts_per_mm2 = 0.02;
  double sram_watts_per_mm2 = 0.0016;
  double link_watts = 0.00025;

  bool operator==(const Technology&) const = default;
};

std::vector<Field> technology_fields(Technology& technology);

/// Throws InputError, naming the hardware, unless the three SRAM lists form a table.
void check_technology(const Technology& technology, std::string_view hardware_name);

}  // namespace ledge
