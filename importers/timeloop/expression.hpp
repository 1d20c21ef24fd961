#pragma once

#include <span>

#include "support/yaml.hpp"

namespace ledge::timeloop {

/// Maps whose keys an expression may name, outermost first.
using Scope = std::span<const YamlNode* const>;

/// The value of a number, or of arithmetic in Python's spelling, such as `ceil(DEPTH / 2)`. Throws InputError.
double evaluate(const YamlNode& node, Scope scope);

/// The same, for a whole number within the bounds.
std::int64_t evaluate_count(const YamlNode& node, Scope scope, std::int64_t least, std::int64_t most);

}  // namespace ledge::timeloop
