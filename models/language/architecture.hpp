#pragma once

#include <array>
#include <vector>

#include "models/graph.hpp"

namespace ledge {

enum class Family : std::uint8_t {
  decoder,        ///< Causal, with a cache and a head over the vocabulary.
  text_encoder,   ///< It normalises after each sum, and pools its first token.
  image_encoder,  ///< Its tokens are patches, after one that it pools.
};

/// A stack of blocks that cost the same.
struct Blocks {
  std::int64_t count = 1;
  std::int64_t window = 0;  ///< As `Attributes::window`.
};

/// A transformer, in the terms that all its kinds share.
struct Architecture {
  Family family = Family::decoder;
  DataType type = DataType::float32;
  DataType block_weights = DataType::float32;  ///< Quantization leaves the embeddings, the router and the head alone.
  std::vector<Blocks> stacks;
  std::int64_t width = 1;
  std::int64_t heads = 1;
  std::int64_t key_value_heads = 1;
  std::int64_t head_depth = 1;
  std::int64_t inner_width = 1;  ///< Of the feed-forward network, or of one expert.
  std::int64_t vocabulary = 1;
  std::int64_t positions = 0;  ///< Rows of a learnt table; 0 where positions are rotary.
  OpKind norm = OpKind::layer_normalization;
  OpKind activation = OpKind::gelu;
  bool gated = false;
  bool norms_heads = false;  ///< Whether queries and keys are normalised head by head.
  bool qkv_bias = true;
  bool output_bias = true;
  bool mlp_bias = true;
  std::int64_t experts = 0;
  std::int64_t experts_per_token = 1;
  std::int64_t pooled_width = 1;
  // Of an image encoder; sides are rows, then columns.
  std::array<std::int64_t, 2> image{};
  std::array<std::int64_t, 2> patch{};
  std::int64_t channels = 3;
};

/// The graph holds one block of each stack, whose operators repeat.
Graph transformer_graph(const Architecture& architecture);

}  // namespace ledge
