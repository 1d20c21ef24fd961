#pragma once

#include "analysis/evaluation.hpp"

namespace ledge {

/// How long the link and the compute would each take over an inference, if neither ever waited for the other.
struct BusyTimes {
  Nanoseconds link = 0;
  Nanoseconds compute = 0;

  bool link_bound() const { return link > compute; }
};

BusyTimes busy_times(const Evaluation& evaluation);

}  // namespace ledge
