// The shape rules of attention, positions and experts. Activations are [batch, tokens, width].
#pragma once

#include "models/shapes/shape_context.hpp"

namespace ledge::rules {

/// To [batch, `block`, `heads` x tokens, depth]: the query heads that share keys lie one below another.
void split_heads(const ShapeContext& s);
void merge_heads(const ShapeContext& s);
/// Its table of angles has a row for each token.
void rope(const ShapeContext& s);

/// Adds a row of a learnt table to each token. The table has `window` rows.
void add_positions(const ShapeContext& s);
/// From a feature map to a token for each pixel.
void patches_to_tokens(const ShapeContext& s);
/// Puts one constant token before those of each sequence.
void prepend_token(const ShapeContext& s);
void first_token(const ShapeContext& s);

/// From tokens and the router's scores to [experts in use, rows of the busiest, width].
void dispatch(const ShapeContext& s);
/// Multiplies those rows by their experts' weights. `like` is the router's scores.
void expert_product(const ShapeContext& s);
/// From the experts' results and the router's scores back to tokens.
void combine(const ShapeContext& s);

}  // namespace ledge::rules
