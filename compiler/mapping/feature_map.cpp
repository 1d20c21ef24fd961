#include "compiler/mapping/feature_map.hpp"

#include <Eigen/Core>

namespace ledge {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Map<const Eigen::RowVectorXf>;

/// One tile, as the product of its unrolled windows and its weights.
class TileRunner {
 public:
  TileRunner(const Nest& nest, const Tiling& tiling, const FeatureMap& input, std::span<const float> weights,
             FeatureMap& output)
      : nest_(nest), tiling_(tiling), input_(input), weights_(weights), output_(output) {}

  void run(const ByLoop<Interval>& tile) {
    const auto& [images, groups, rows, columns, filters, channels, kernel_rows, kernel_columns] = tile;
    const auto held = [](Interval loaded, Interval there) {
      return Interval{std::max(loaded.first, there.first), std::min(loaded.end, there.end)};
    };
    loaded_rows_ = held(loaded_window(nest_, tiling_, Loop::rows, kernel_rows).span(rows), input_.pixels.rows);
    loaded_columns_ =
        held(loaded_window(nest_, tiling_, Loop::columns, kernel_columns).span(columns), input_.pixels.columns);
    taps_down_ = kernel_rows;
    taps_across_ = kernel_columns;
    // The first tile of a reduction starts its sums afresh.
    const bool starts = channels.first == 0 && kernel_rows.first == 0 && kernel_columns.first == 0;
    const std::int64_t depth = kernel_rows.size() * kernel_columns.size() * channels.size();
    kernel_.resize(depth, filters.size());
    for (std::int64_t group = groups.first; group < groups.end; ++group) {
      for (std::int64_t k = 0; k < depth; ++k) {
        const std::int64_t down = kernel_rows.first + k / channels.size() / kernel_columns.size();
        const std::int64_t across = kernel_columns.first + k / channels.size() % kernel_columns.size();
        const std::int64_t tap = (group * nest_.kernel_rows + down) * nest_.kernel_columns + across;
        const std::int64_t start = (tap * nest_.channels + channels.first + k % channels.size()) * nest_.filters;
        kernel_.row(k) = Row(&weights_[start + filters.first], filters.size());
      }
      const Interval inputs{group * nest_.channels + channels.first, group * nest_.channels + channels.end};
      const std::int64_t first_output = group * nest_.filters + filters.first;
      windows_.setZero(images.size() * rows.size() * columns.size(), depth);
      for_pixels(tile, [&](std::int64_t pixel, std::int64_t image, std::int64_t row, std::int64_t column) {
        gather(pixel, image, row, column, inputs);
      });
      sums_.noalias() = windows_ * kernel_;
      for_pixels(tile, [&](std::int64_t pixel, std::int64_t image, std::int64_t row, std::int64_t column) {
        const std::int64_t start = output_.index(image, row, column) + first_output;
        Eigen::Map<Eigen::RowVectorXf> sums(&output_.values[start], sums_.cols());
        if (starts) sums.setZero();
        sums += sums_.row(pixel);
      });
    }
  }

 private:
  template <typename Visit>
  static void for_pixels(const ByLoop<Interval>& tile, const Visit& visit) {
    std::int64_t pixel = 0;
    for_each_pixel(
        {tile[slot(Loop::batch)], tile[slot(Loop::rows)], tile[slot(Loop::columns)]},
        [&](std::int64_t image, std::int64_t row, std::int64_t column) { visit(pixel++, image, row, column); });
  }

  void gather(std::int64_t pixel, std::int64_t image, std::int64_t row, std::int64_t column, Interval channels) {
    for (std::int64_t down = taps_down_.first; down < taps_down_.end; ++down) {
      const std::int64_t y = row * nest_.row_stride + down * nest_.row_dilation - nest_.pad_top;
      if (y < loaded_rows_.first || y >= loaded_rows_.end) continue;
      for (std::int64_t across = taps_across_.first; across < taps_across_.end; ++across) {
        const std::int64_t x = column * nest_.column_stride + across * nest_.column_dilation - nest_.pad_left;
        if (x < loaded_columns_.first || x >= loaded_columns_.end) continue;
        const std::int64_t tap = (down - taps_down_.first) * taps_across_.size() + across - taps_across_.first;
        std::copy_n(&input_.values[input_.index(image, y, x) + channels.first], channels.size(),
                    &windows_(pixel, tap * channels.size()));
      }
    }
  }

  const Nest& nest_;
  const Tiling& tiling_;
  const FeatureMap& input_;
  std::span<const float> weights_;
  FeatureMap& output_;
  Interval taps_down_;
  Interval taps_across_;
  Interval loaded_rows_;
  Interval loaded_columns_;
  Matrix windows_;
  Matrix kernel_;
  Matrix sums_;
};

}  // namespace

FeatureMap convolve(const Nest& nest, const FeatureMap& input, std::span<const float> weights) {
  FeatureMap output({{0, nest.batch}, {0, nest.rows}, {0, nest.columns}}, nest.groups * nest.filters);
  const std::int64_t pixels = nest.batch * nest.rows * nest.columns;
  Eigen::Map<Matrix> sums(output.values.data(), pixels, output.depth);
  Matrix shifted;
  for (std::int64_t tap = 0; tap < nest.kernel_taps(); ++tap) {
    shifted.setZero(pixels, input.depth);
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
      const std::int64_t line = pixel / nest.columns;
      const std::int64_t y =
          line % nest.rows * nest.row_stride + tap / nest.kernel_columns * nest.row_dilation - nest.pad_top;
      const std::int64_t x =
          pixel % nest.columns * nest.column_stride + tap % nest.kernel_columns * nest.column_dilation - nest.pad_left;
      if (y < 0 || y >= nest.input_rows || x < 0 || x >= nest.input_columns) continue;
      shifted.row(pixel) = Row(&input.values[input.index(line / nest.rows, y, x)], input.depth);
    }
    const std::int64_t per_tap = nest.channels * nest.filters;
    if (per_tap == 1) {
      const Eigen::Map<const Eigen::RowVectorXf, 0, Eigen::InnerStride<>> scales(
          &weights[tap], nest.groups, Eigen::InnerStride<>(nest.kernel_taps()));
      sums += shifted * scales.asDiagonal();
      continue;
    }
    for (std::int64_t group = 0; group < nest.groups; ++group) {
      const Eigen::Map<const Matrix> kernel(&weights[(group * nest.kernel_taps() + tap) * per_tap], nest.channels,
                                            nest.filters);
      sums.middleCols(group * nest.filters, nest.filters).noalias() +=
          shifted.middleCols(group * nest.channels, nest.channels) * kernel;
    }
  }
  return output;
}

void convolve_in_tiles(const Nest& nest, const Tiling& tiling, const LayerMapping& pins, Interval groups,
                       const Pixels& pixels, const FeatureMap& input, std::span<const float> weights,
                       FeatureMap& output) {
  TileRunner runner(nest, tiling, input, weights, output);
  const std::array<Interval, 4> part{pixels.images, groups, pixels.rows, pixels.columns};  // In the order of `Loop`.
  ByLoop<Interval> tile;
  const auto run_from = [&](const auto& self, std::size_t depth) -> void {
    if (depth == kLoopCount) return runner.run(tile);
    const Loop loop = tiling.order[depth];
    const Interval all = slot(loop) < part.size() ? part[slot(loop)] : Interval{0, extent_of(nest, loop)};
    const Traversal walk = traversal_of(all.size(), tiling.tile[slot(loop)], pins, loop);
    for (std::int64_t trip = 0, start = all.first; trip < walk.count && start < all.end; ++trip, start += walk.step) {
      tile[slot(loop)] = {start, std::min(start + walk.tile, all.end)};
      self(self, depth + 1);
    }
  };
  run_from(run_from, 0);
}

}  // namespace ledge
