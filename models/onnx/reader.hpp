#pragma once

#include <string_view>

#include "models/graph.hpp"

namespace ledge {

/// An ONNX model as a channels-last graph. Errors do not name the file.
Graph read_onnx(std::string_view bytes);

}  // namespace ledge
