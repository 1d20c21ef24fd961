#pragma once

#include "compiler/mapping/pins.hpp"
#include "program/stages/tensor_lives.hpp"

namespace ledge {

/// Lets each elementwise step ride on the product before it, where nothing else reads what lies between them and the
/// vector lanes keep pace with the array. Without `by_search`, only those in a mapping's stages do.
void find_riders(const Job& job, const Pins& pins, const TensorLives& lives, bool by_search, Program& program);

}  // namespace ledge
