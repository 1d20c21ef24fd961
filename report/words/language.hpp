// Words on widths, and on a decoder's phases.
#pragma once

#include <string>

#include "analysis/explanation.hpp"
#include "analysis/priced_widths.hpp"

namespace ledge {

std::string describe(const OtherWidth& width);

/// "tokens=1, context=700" for a model with a cache, whose inputs' shapes say little; otherwise empty.
std::string dimensions_text(const SizedGraph& sized);

/// Over the whole batch.
double tokens_per_second(const Generation& generation);

/// Lines on the two phases, the bound and the cache; empty for a model that is no decoder.
std::string generation_text(const Evaluation& evaluation);

/// Which of the link and the compute takes longer at each of two points.
std::string describe_bounds(const Explanation& explanation);

}  // namespace ledge
