#pragma once

#include "analysis/evaluation.hpp"

namespace ledge {

enum class TensorUse : std::uint8_t { weights, activations, kv_cache };

/// Tensors of one use and type that an array is priced for at another width than that type's.
struct OtherWidth {
  TensorUse use{};
  DataType type{};
  int priced_bits = 0;
  LayerId layer = kWholeModel;  ///< The first to have one.
};

std::vector<OtherWidth> other_widths(const Evaluation& evaluation);

}  // namespace ledge
