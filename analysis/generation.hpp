#pragma once

#include "analysis/evaluation.hpp"

namespace ledge {

/// Fills in `evaluation.generation` if the model is a decoder: it has a cache, and the dimensions `tokens` and
/// `context`. The evaluation is one of the two phases, and the other is priced here. With one new token it is the
/// decoding, and the context was the prompt.
void add_generation(const Model& model, const RunOptions& options, Evaluation& evaluation);

/// The extent of a named dimension of the inputs, if there is one.
std::optional<std::int64_t> dimension_of(const SizedGraph& sized, std::string_view name);

}  // namespace ledge
