#pragma once

#include <cstdint>

namespace ledge {

using LayerId = std::int32_t;   ///< Index of an operator in its graph.
using TensorId = std::int32_t;  ///< Index of a tensor in its graph.

inline constexpr LayerId kWholeModel = -1;  ///< For what belongs to no single layer.
inline constexpr TensorId kNoTensor = -1;

}  // namespace ledge
