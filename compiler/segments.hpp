#pragma once

#include "models/sized_graph.hpp"
#include "program/program.hpp"

namespace ledge {

inline constexpr std::int64_t kMostSegments = 64;

/// The operators of each of `count` segments. One closes just before the operator that would take it past an even
/// share of the parameters; the last takes the rest, and all from the first output on. Throws InputError if the model
/// is too small for that many.
std::vector<Range> find_segments(const SizedGraph& sized, std::int64_t count);

/// Those operators as a model of their own, which is written to `graph`.
SizedGraph extract_segment(const SizedGraph& sized, Range layers, Graph& graph);

}  // namespace ledge
