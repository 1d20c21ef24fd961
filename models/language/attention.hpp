// Attention and its rotary positions as operators, for the formats that name them as one layer.
#pragma once

#include <optional>

#include "models/builder.hpp"
#include "models/model.hpp"

namespace ledge {

// The dimensions of a decoder.
inline constexpr std::string_view kTokensDimension = "tokens";
inline constexpr std::string_view kContextDimension = "context";

struct AttentionLayer {
  std::string name;  ///< Its operators are called NAME/scores and so on.
  std::int64_t heads = 1;
  bool causal = false;
  std::int64_t window = 0;           ///< As `Attributes::window`.
  std::optional<NamedExtent> cache;  ///< The dimension that counts the cached tokens, if it keeps any.
  std::optional<DataType> cache_type;
  std::int32_t repeats = 1;
};

/// Adds the operators of an attention over tensors of batch x tokens x width, and an input for each cache. Narrower
/// keys make fewer heads of them. Returns the last operator, which is left for the caller to name and add.
Operator add_attention(const AttentionLayer& attention, TensorId queries, TensorId keys, TensorId values,
                       GraphBuilder& builder);

/// Makes `op`, which has its name and its input, the rotation of each of `heads` heads.
void make_rope(std::int64_t heads, Operator& op, GraphBuilder& builder);

}  // namespace ledge
