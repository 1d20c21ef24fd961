#pragma once

#include "models/graph.hpp"

namespace ledge {

namespace tflite {
struct Operator;
}

Attributes read_tflite_options(const tflite::Operator& op);

}  // namespace ledge
