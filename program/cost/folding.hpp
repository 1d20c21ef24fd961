// The cost model, asked about one matrix product on one array. The clocked array of sim/ takes exactly these cycles.
#pragma once

#include "program/product.hpp"
#include "program/program.hpp"

namespace ledge {

Cycles array_cycles(const Array& array, const Product& product);

/// How one step lies on the array or the vector lanes, in a full tile of its first band, on the busiest core.
struct StepFolding {
  ArrayLoops loops;
  Folding folding;
  std::int64_t rows = 1;     ///< Of the array; 1 on the vector lanes.
  std::int64_t columns = 1;  ///< Of the array, or the lanes.
  std::int64_t tiles = 0;    ///< 0 for a step that computes nothing.
};

StepFolding folding_of(const Program& program, const Step& step, const Hardware& hardware);

}  // namespace ledge
