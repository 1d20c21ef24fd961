#pragma once

#include "program/ids.hpp"
#include "support/loops.hpp"
#include "support/units.hpp"

namespace ledge {

/// What a buffer holds, and so how long it lives.
enum class Contents : std::uint8_t {
  activation,   ///< A tensor, or its current band, from the step that makes it to the last that reads it.
  parameters,   ///< Those of step `owner`, which stay between inferences.
  tiles,        ///< The tiles of one operand of one step.
  inner_tiles,  ///< Likewise, in each instance of a memory past the step's first level.
  slices,       ///< The part in hand of one step's operands, where the loops do not say which part that is.
  scratch,      ///< Working space of one step.
  early_tile,   ///< The part of the next step's buffer that its first tile fills, while this one ends.
};

/// For a buffer that the vendor's compiler places.
inline constexpr Bytes kNoAddress = -1;

/// A stretch of on-chip memory. Unless the memory is shared, each core has one.
struct Buffer {
  Contents contents{};
  Operand operand{};
  MemoryId memory = 0;
  std::uint8_t bits = 8;    ///< Of an element.
  std::int32_t owner = -1;  ///< The activation that it holds, or else the step that it serves.
  StepId first = 0;
  StepId last = 0;
  Bytes bytes = 0;  ///< Of all copies, on the fullest core.
  Bytes address = kNoAddress;
  std::int64_t copies = 1;   ///< How many tiles it has room for.
  Bytes in_place_bytes = 0;  ///< How much of it lies, in its first step, over inputs that end there.
};

}  // namespace ledge
