#pragma once

#include "models/graph.hpp"
#include "support/files.hpp"

namespace ledge {

/// Reads the model format of docs/reference/models.md. Errors name the file and the line.
Graph read_yaml_model(const TextFile& file);

}  // namespace ledge
