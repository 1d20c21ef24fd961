#pragma once

#include <string_view>

#include "models/graph.hpp"

namespace ledge {

/// Keeps the little-endian contents of a constant, if it is small and of a type that shapes use.
void read_stored_values(std::string_view bytes, Tensor& tensor);

}  // namespace ledge
