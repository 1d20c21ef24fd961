#pragma once

#include <vector>

#include "configs/hardware.hpp"
#include "program/program.hpp"
#include "program/window.hpp"

// A step as `mapping: search` sees it.
namespace ledge {

/// How one operand reaches its buffer, in elements for each element that the nest names.
struct Stream {
  double used = 0;      ///< By the array; 2 for the inputs of an addition.
  double buffered = 0;  ///< In a buffer of the step's own; the rest is read where it lies.
  double off_chip = 0;  ///< Over the link.

  bool operator==(const Stream&) const = default;
};

/// All that the price of a tiling depends on, besides the hardware. Layers that are equal share one search.
struct TiledLayer {
  Nest nest;  ///< Never transposed.
  bool on_array = false;
  std::array<Stream, 3> streams;  ///< By operand.

  bool weighted() const { return streams[slot(Operand::weights)].used > 0; }
  /// Depthwise and pooling layers give each vector lane a group; the other vector layers run as one flat stream.
  bool lane_a_group() const { return !on_array && (weighted() || nest.kernel_taps() > 1); }
  bool operator==(const TiledLayer&) const = default;
};

/// Whether the step has loops to tile: it is on the accelerator, is no view, and has something to do.
bool is_tiled(const Program& program, const Step& step);

/// The loops that a step's tiling cuts. Layers without a window or weights run over their output, with a reduction as
/// `channels`.
Nest tiled_nest(const Program& program, const Step& step);

/// A transposed convolution as a plain one, with a set of filters for each phase of the stride.
Nest by_phases(const Nest& transposed);

/// The step with all its rows, by the residence of its buffers.
TiledLayer tiled_layer(const Program& program, const Step& step, const Hardware& hardware);

/// The output rows that each step of a stage computes in one band, halos for the later steps included.
void band_rows(const Program& program, const Stage& stage, std::int64_t band, std::vector<Interval>& rows);

/// The most rows that each step of a stage computes in any band.
std::vector<std::int64_t> tallest_bands(const Program& program, const Stage& stage);

/// `layer`, narrowed to some of its output rows.
TiledLayer with_rows(TiledLayer layer, Interval rows);

/// A band of this height that no edge of the input clips, which therefore needs the most room.
TiledLayer inner_band(TiledLayer layer, std::int64_t rows);

}  // namespace ledge
