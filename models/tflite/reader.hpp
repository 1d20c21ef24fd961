#pragma once

#include <string_view>

#include "models/graph.hpp"

namespace ledge {

namespace tflite {
struct Model;
}

bool is_tflite(std::string_view bytes);

/// The root of a file that passes the verifier and has a main subgraph. Otherwise throws InputError.
const tflite::Model& verified_tflite(std::string_view bytes);

/// The main subgraph of a source model. Errors do not name the file.
Graph read_tflite(std::string_view bytes);

}  // namespace ledge
