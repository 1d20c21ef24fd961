// Small config.json files, one of each type.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace ledge::test {

/// Three blocks, 64 wide, with 4 heads of 16 and a feed-forward width of 96, over 500 words. `more` holds further keys,
/// each after a comma.
inline std::string small_config(std::string_view type, std::string_view more = "") {
  std::string sizes = R"("hidden_size": 64, "num_attention_heads": 4, "intermediate_size": 96, "num_hidden_layers": 3)";
  if (type == "gpt2") sizes = R"("n_embd": 64, "n_head": 4, "n_inner": 96, "n_layer": 3)";
  if (type == "vit") sizes += R"(, "image_size": 32, "patch_size": 8)";
  if (type == "mixtral") sizes += R"(, "num_local_experts": 8, "num_experts_per_tok": 2)";
  return fmt::format(R"({{"model_type": "{}", {}, "num_key_value_heads": 2, "head_dim": 16, "vocab_size": 500{}}})",
                     type, sizes, more);
}

}  // namespace ledge::test
