#pragma once

#include <vector>

#include "compiler/mapping/mapping_faults.hpp"
#include "program/window.hpp"

// Arithmetic on small whole numbers, held as floats, in which their sums are exact and products fast.
namespace ledge {

/// A block of an activation's pixels.
struct Pixels {
  Interval images;
  Interval rows;
  Interval columns;

  std::int64_t count() const { return images.size() * rows.size() * columns.size(); }
  bool has(std::int64_t image, std::int64_t row, std::int64_t column) const {
    const auto within = [](Interval all, std::int64_t at) { return all.first <= at && at < all.end; };
    return within(images, image) && within(rows, row) && within(columns, column);
  }
};

template <typename Visit>
void for_each_pixel(const Pixels& pixels, const Visit& visit) {
  for (std::int64_t image = pixels.images.first; image < pixels.images.end; ++image) {
    for (std::int64_t row = pixels.rows.first; row < pixels.rows.end; ++row) {
      for (std::int64_t column = pixels.columns.first; column < pixels.columns.end; ++column) visit(image, row, column);
    }
  }
}

/// Some pixels of an activation, channels last.
struct FeatureMap {
  FeatureMap() = default;
  FeatureMap(const Pixels& held, std::int64_t channels) : pixels(held), depth(channels), values(held.count() * depth) {}

  /// Where a pixel's channels start.
  std::int64_t index(std::int64_t image, std::int64_t row, std::int64_t column) const {
    const auto& [images, rows, columns] = pixels;
    return (((image - images.first) * rows.size() + row - rows.first) * columns.size() + column - columns.first) *
           depth;
  }

  Pixels pixels;
  std::int64_t depth = 0;
  std::vector<float> values;
};

/// The untiled reference. Weights are indexed by group, kernel row, kernel column, channel and filter.
FeatureMap convolve(const Nest& nest, const FeatureMap& input, std::span<const float> weights);

/// Adds some groups and pixels of the same convolution to `output`, tile by tile. A tile sees only the inputs that its
/// halos load and that `input` holds.
void convolve_in_tiles(const Nest& nest, const Tiling& tiling, const LayerMapping& pins, Interval groups,
                       const Pixels& pixels, const FeatureMap& input, std::span<const float> weights,
                       FeatureMap& output);

}  // namespace ledge
