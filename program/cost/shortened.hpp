#pragma once

#include "program/cost/array_work.hpp"

namespace ledge {

/// A nest as an array folds it that runs only `density` of the reduction. Its windows no longer hold.
inline Nest shortened(Nest nest, double density) {
  if (density == 1) return nest;
  nest.channels = checked_round(whole(real(checked_mul(nest.channels, nest.kernel_taps())) * density));
  nest.kernel_rows = nest.kernel_columns = 1;
  return nest;
}

}  // namespace ledge
