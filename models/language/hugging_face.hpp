#pragma once

#include "models/graph.hpp"
#include "support/files.hpp"

namespace ledge {

/// Reads a Hugging Face config.json. Errors name the file and the key.
Graph read_hugging_face(const TextFile& file);

}  // namespace ledge
