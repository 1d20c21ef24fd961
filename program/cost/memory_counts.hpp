#pragma once

#include <vector>

#include "program/program.hpp"

namespace ledge {

/// What one memory does with one operand, in elements over all its instances.
struct MemoryCount {
  MemoryId memory = kOffChip;
  Operand operand{};
  double reads = 0;
  double fills = 0;
  double updates = 0;
};

/// By operator of the source, from the outermost memory inwards.
std::vector<std::vector<MemoryCount>> memory_counts(const Program& program, const Hardware& hardware);

}  // namespace ledge
