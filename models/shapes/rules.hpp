// The shape rules. Those of windows, products and recurrent layers fill in the nest too.
#pragma once

#include <array>

#include "models/shapes/shape_context.hpp"

namespace ledge::rules {

// window_rules.cpp
void convolution(const ShapeContext& s);
void convolution_3d(const ShapeContext& s);
void transposed_convolution(const ShapeContext& s);
/// For a format in which the output follows from the stride: its stated size moves with the input.
void transposed_by_stride(const ShapeContext& s);
void transposed_3d(const ShapeContext& s);
void transposed_with_bias(const ShapeContext& s);
void pool(const ShapeContext& s);
void pool_with_indices(const ShapeContext& s);
void unpool(const ShapeContext& s);
void resize(const ShapeContext& s);
Nest resize_nest(const Shape& in, const Shape& out);
/// The extent that a scale makes of one.
std::int64_t scaled_extent(std::int64_t extent, double scale);
void reduce(const ShapeContext& s);

// product_rules.cpp
Nest product_nest(std::int64_t groups, std::int64_t m, std::int64_t k, std::int64_t n);
void dense(const ShapeContext& s);
void matrix_product(const ShapeContext& s);

// recurrent_rules.cpp
void recurrent(const ShapeContext& s);

// layout_rules.cpp
void reshape(const ShapeContext& s);
void squeeze(const ShapeContext& s);
void expand_dims(const ShapeContext& s);
void transpose(const ShapeContext& s);
void pad(const ShapeContext& s);
void tile(const ShapeContext& s);
void depth_and_space(const ShapeContext& s);
void batch_and_space(const ShapeContext& s);

// join_rules.cpp
Shape broadcast(const Shape& a, const Shape& b);
void elementwise(const ShapeContext& s);
void concatenate(const ShapeContext& s);
void pack(const ShapeContext& s);
/// Its nest is that of the new rows alone.
void append(const ShapeContext& s);

// slice_rules.cpp
void strided_slice(const ShapeContext& s);
void slice(const ShapeContext& s);
void split(const ShapeContext& s);
void unpack(const ShapeContext& s);

// index_rules.cpp
void gather(const ShapeContext& s);
void gather_nd(const ShapeContext& s);
void top_k(const ShapeContext& s);
void one_hot(const ShapeContext& s);
void shape_of(const ShapeContext& s);
void shaped_by_operand(const ShapeContext& s);
void range(const ShapeContext& s);
void data_dependent(const ShapeContext& s);

// constant_folding.cpp
/// Works out the values of the first output, where those of the operands are known.
void fold_values(const ShapeContext& s);

/// The entries that are taken along one axis.
struct Cut {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t stride = 1;
};
using Cuts = std::array<Cut, limits::kRank>;

/// The cuts that take everything.
Cuts whole_cuts(const Shape& shape);
/// Works out the values of an output that is a box out of an operand.
void fold_cuts(const ShapeContext& s, std::size_t input, const Cuts& cuts, std::size_t output = 0);

}  // namespace ledge::rules
