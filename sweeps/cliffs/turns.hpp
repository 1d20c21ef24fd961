// Points at which a language model changes its regime. They count as cliffs, however little the latency moves there.
#pragma once

#include "sweeps/cliffs/cliff.hpp"

namespace ledge {

/// Where the KV cache leaves the chip or comes back, and where the link and the compute change places as what takes
/// longer. Nothing for a model that has no cache.
std::optional<Cliff> find_turn(const Neighbour& before, const Neighbour& after);

}  // namespace ledge
