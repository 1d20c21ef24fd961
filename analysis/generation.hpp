#pragma once

#include "analysis/evaluation.hpp"

namespace ledge {

/// Fills in `evaluation.generation` if the model is a decoder: it has a cache, and dimensions called `tokens` and
/// `context`. After a prompt of several tokens, it prices the decoding of the next.
void add_generation(const Model& model, const RunOptions& options, Evaluation& evaluation);

/// The extent of a named dimension of the inputs, if there is one.
std::optional<std::int64_t> dimension_of(const SizedGraph& sized, std::string_view name);

}  // namespace ledge
