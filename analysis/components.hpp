#pragma once

#include <string>
#include <vector>

#include "analysis/evaluation.hpp"

namespace ledge {

struct Component {
  std::string name;
  double energy_pj = 0;
  double area_mm2 = 0;
  double leakage_watts = 0;
};

/// The energy of one inference, the area and the leakage, by the parts that reports name. They add up to the totals.
std::vector<Component> named_components(const Evaluation& evaluation);

}  // namespace ledge
