#pragma once

#include "models/graph.hpp"
#include "support/files.hpp"

namespace ledge {

/// Reads a SCALE-Sim topology as independent layers, each with an input and an output of its own.
/// `form` is "conv", "gemm", or empty to go by the header.
Graph read_topology(const TextFile& file, std::string_view form);

}  // namespace ledge
