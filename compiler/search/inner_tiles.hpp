#pragma once

#include "compiler/search/splits.hpp"

namespace ledge {

/// Lists the tiles of one inner level, given the splits of all levels and the tiles of those further in.
class InnerTiles {
 public:
  /// `extents` are the most that a tile of the first level covers. The arguments must outlive it.
  InnerTiles(const TiledLayer& layer, const ByLoop<std::int64_t>& extents, const Hardware& hardware,
             const LayerMapping& pins, const Levels& levels, std::size_t index);

  /// Every size that fits.
  std::vector<ByLoop<std::int64_t>> all();
  /// The sizes on a ladder that fit, and could not grow along any loop.
  std::vector<ByLoop<std::int64_t>> largest();
  ByLoop<std::int64_t> smallest();

 private:
  using Pixels = std::array<std::int64_t, 3>;  ///< Along the batch, the rows and the columns.

  void list_sizes(bool in_full);
  void add_all(std::size_t depth);
  std::vector<std::vector<Pixels>> pixel_ladders() const;
  bool add_largest(std::span<const Pixels> pixels);
  std::size_t first_that_fits(std::span<const Pixels> pixels, std::size_t end);
  bool fits() const;
  ByLoop<std::int64_t> tile() const;

  const TiledLayer& layer_;
  const Hardware& hardware_;
  const Levels& levels_;
  std::size_t index_;
  const LevelMapping* pins_;
  bool fits_first_level_ = false;
  // These three are of one instance's piece.
  ByLoop<std::int64_t> longest_{};
  ByLoop<std::int64_t> unit_{};  ///< The tile further in, or the array's side.
  ByLoop<std::int64_t> piece_{};
  ByLoop<std::vector<std::int64_t>> sizes_;  ///< Falling.
  std::vector<ByLoop<std::int64_t>> found_;
};

}  // namespace ledge
