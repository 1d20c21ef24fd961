// The loops of a step that tiles and bands cut.
#pragma once

#include "program/program.hpp"
#include "program/window.hpp"

namespace ledge {

/// Whether the step has loops to tile: it is on the accelerator, is no view, and has something to do.
bool is_tiled(const Program& program, const Step& step);

/// Whether the step has weights or a window. A window over the whole map is a plain reduction, which can be cut.
bool has_own_nest(const Step& step);

/// The loops that a step's tiling cuts. Layers without a window or weights run over their output, with a reduction as
/// `channels`.
Nest tiled_nest(const Program& program, const Step& step);

/// The activations that a product multiplies, by operand; `kNoActivation` for a constant.
std::array<ActivationId, 2> factors_of(const Program& program, const Step& step);

/// Whether it is a product that slides a kernel, as opposed to one of two matrices.
inline bool convolves(const Step& step) {
  const ShapeRule rule = traits_of(step.op).shape;
  return step.multiplies() && rule != ShapeRule::dense && rule != ShapeRule::matrix_product;
}

/// A transposed convolution as a plain one, with a set of filters for each phase of the stride.
Nest by_phases(const Nest& transposed);

/// A transposed convolution as loops over its input, each pixel of which meets the whole kernel.
inline Nest by_input_pixels(const Nest& n) {
  return {n.batch,    n.groups,     n.input_rows,    n.input_columns, n.filters,
          n.channels, n.input_rows, n.input_columns, n.kernel_rows,   n.kernel_columns};
}

/// Adds one level, of the memories beside the array. A search puts its own levels in that one's place.
Range add_levels(const Tiling& tiling, const Hardware& hardware, Program& program);

}  // namespace ledge
