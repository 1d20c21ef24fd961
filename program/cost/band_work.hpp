// What the array does in one band of a step, whatever moves beside it.
#pragma once

#include "program/cost/level_traffic.hpp"
#include "program/cost/price.hpp"

namespace ledge {

struct BandWork {
  double cycles = 0;  ///< Without the step's start.
  double tiles = 0;
  ByOperand<double> accesses{};
  Losses losses{};
  Activity activity;
};

/// For a band of `program.bands`. The result holds until this thread's next call.
const BandWork& band_work(const Program& program, const Step& step, const Band& band, const Hardware& hardware);

/// The same for a band whose levels have been counted.
BandWork band_work(const Step& step, const LevelTraffic& traffic, const Hardware& hardware);

}  // namespace ledge
