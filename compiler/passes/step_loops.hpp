// The loops of a step that tiles and bands cut.
#pragma once

#include <vector>

#include "program/program.hpp"
#include "program/window.hpp"

namespace ledge {

/// Whether the step has loops to tile: it is on the accelerator, is no view, and has something to do.
bool is_tiled(const Program& program, const Step& step);

/// The loops that a step's tiling cuts. Layers without a window or weights run over their output, with a reduction as
/// `channels`.
Nest tiled_nest(const Program& program, const Step& step);

/// A transposed convolution as a plain one, with a set of filters for each phase of the stride.
Nest by_phases(const Nest& transposed);

/// A transposed convolution as loops over its input, each pixel of which meets the whole kernel.
inline Nest by_input_pixels(const Nest& n) {
  return {n.batch,    n.groups,     n.input_rows,    n.input_columns, n.filters,
          n.channels, n.input_rows, n.input_columns, n.kernel_rows,   n.kernel_columns};
}

/// The output rows that each step of a stage computes in one band, halos for the later steps included.
void band_rows(const Program& program, const Stage& stage, std::int64_t band, std::vector<Interval>& rows);

/// The most rows that each step of a stage computes in any band; 0 for each if the stage has one band.
std::vector<std::int64_t> tallest_bands(const Program& program, const Stage& stage);

/// `nest`, narrowed to some of its output rows. Bands that no edge of the input clips come out equal.
Nest with_rows(Nest nest, Interval rows, std::int32_t halo);

/// A band of this height that no edge of the input clips, which therefore needs the most room. 0 rows is the whole
/// nest.
Nest inner_band(Nest nest, std::int64_t rows);

/// Adds one level, of the memories beside the array. A search puts its own levels in that one's place.
Range add_levels(const Tiling& tiling, const Hardware& hardware, Program& program);

}  // namespace ledge
