// The shape rules. Those of window_rules.cpp and product_rules.cpp fill in the nest too.
#pragma once

#include "models/shapes/sizing.hpp"

namespace ledge::rules {

// window_rules.cpp
void convolution(const Sizing& s);
void convolution_3d(const Sizing& s);
void transposed_convolution(const Sizing& s);
void pool(const Sizing& s);
void resize(const Sizing& s);
void reduce(const Sizing& s);

// product_rules.cpp
void dense(const Sizing& s);
void matrix_product(const Sizing& s);
void sequence_lstm(const Sizing& s);

// layout_rules.cpp
void reshape(const Sizing& s);
void squeeze(const Sizing& s);
void expand_dims(const Sizing& s);
void transpose(const Sizing& s);
void pad(const Sizing& s);
void tile(const Sizing& s);
void depth_and_space(const Sizing& s);
void batch_and_space(const Sizing& s);

// join_rules.cpp
Shape broadcast(const Shape& a, const Shape& b);
void elementwise(const Sizing& s);
void concatenate(const Sizing& s);
void pack(const Sizing& s);

// slice_rules.cpp
void strided_slice(const Sizing& s);
void slice(const Sizing& s);
void split(const Sizing& s);
void unpack(const Sizing& s);

// index_rules.cpp
void gather(const Sizing& s);
void gather_nd(const Sizing& s);
void top_k(const Sizing& s);
void one_hot(const Sizing& s);
void shape_of(const Sizing& s);
void shaped_by_operand(const Sizing& s);
void range(const Sizing& s);
void data_dependent(const Sizing& s);

/// fold.cpp: works out the values of the first output, where all of them are small and known.
void fold_values(const Sizing& s);

}  // namespace ledge::rules
