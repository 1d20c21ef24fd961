#pragma once

#include <algorithm>

#include "program/band_cut.hpp"
#include "program/loop_nest.hpp"

namespace ledge {

/// Which inputs the outputs along one axis read. Padding is never loaded, nor is what a stride skips.
struct Window {
  std::int64_t outputs = 1;
  std::int64_t inputs = 1;
  std::int64_t extent = 1;  ///< From a window's first input to its last.
  std::int64_t stride = 1;
  std::int64_t pad = 0;

  /// What a tile reads past the inputs that its strides step over.
  std::int64_t halo() const { return std::max<std::int64_t>(extent - stride, 0); }

  /// The same axis, for tiles that load `loaded` past their strides. A negative one changes nothing.
  Window with_halo(std::int64_t loaded) const {
    Window window = *this;
    if (loaded >= 0 && loaded != halo()) window.extent = stride + loaded;
    return window;
  }

  /// From the first input that `tile` reads to the last.
  Interval span(Interval tile) const {
    const auto clip = [this](std::int64_t position) { return std::clamp<std::int64_t>(position - pad, 0, inputs); };
    return {clip(tile.first * stride), clip((tile.end - 1) * stride + extent)};
  }

  /// How many inputs `tile` reads.
  std::int64_t reads(Interval tile) const {
    const Interval range = span(tile);
    if (extent >= stride || range.size() == 0) return range.size();
    const auto below = [this](std::int64_t x) { return x / stride * extent + std::min(x % stride, extent); };
    return below(range.end + pad) - below(range.first + pad);
  }

  /// The most that a tile of this many outputs reads, wherever it lies.
  std::int64_t most_reads(std::int64_t tile) const {
    return std::min((tile - 1) * std::min(stride, extent) + extent, inputs);
  }

  /// The reads of all tiles of this size: each input once, and a halo again at each seam.
  double all_reads(std::int64_t tile) const {
    const auto once = static_cast<double>(reads({0, outputs}));
    if (halo() == 0 || tile >= outputs) return once;
    const std::int64_t seams = (outputs - 1) / tile;
    const std::int64_t step = tile * stride;
    return once + clipped_sum(step - pad + halo(), step, seams) - clipped_sum(step - pad, step, seams);
  }

 private:
  /// The sum of `count` terms that start at `first` and rise by `step`, each clipped to the input.
  double clipped_sum(std::int64_t first, std::int64_t step, std::int64_t count) const {
    const auto terms_below = [&](std::int64_t limit) {
      return static_cast<double>(limit <= first ? 0 : std::min(count, ceil_div(limit - first, step)));
    };
    const double low = terms_below(0);
    const double high = terms_below(inputs);
    const double middle = static_cast<double>(first) + static_cast<double>(step) * (low + high - 1) / 2;
    return (high - low) * middle + (static_cast<double>(count) - high) * static_cast<double>(inputs);
  }
};

inline Window row_window(const Nest& n) {
  return {n.rows, n.input_rows, std::int64_t{n.kernel_rows - 1} * n.row_dilation + 1, n.row_stride, n.pad_top};
}

inline Window column_window(const Nest& n) {
  return {n.columns, n.input_columns, std::int64_t{n.kernel_columns - 1} * n.column_dilation + 1, n.column_stride,
          n.pad_left};
}

/// The kernel's loop along `axis`, which is `Loop::rows` or `Loop::columns`.
inline Loop kernel_of(Loop axis) { return axis == Loop::rows ? Loop::kernel_rows : Loop::kernel_columns; }

/// What some taps of the kernel read along `axis`.
inline Window window_of(const Nest& nest, Loop axis, Interval taps) {
  Window window = axis == Loop::rows ? row_window(nest) : column_window(nest);
  const std::int64_t dilation = axis == Loop::rows ? nest.row_dilation : nest.column_dilation;
  window.extent = (taps.size() - 1) * dilation + 1;
  window.pad -= taps.first * dilation;
  return window;
}

/// What tiles load for those taps, which a mapping may set to more or less than they read.
inline Window loaded_window(const Nest& nest, const Tiling& tiling, Loop axis, Interval taps) {
  const Window window = window_of(nest, axis, taps);
  const std::int32_t halo = tiling.halo[axis == Loop::rows ? 0 : 1];
  if (halo != kKernelHalo || !tiling.loads_skipped) return window.with_halo(halo);
  return {window.outputs, window.inputs, window.extent + window.stride - 1, window.stride, window.pad};
}

}  // namespace ledge
