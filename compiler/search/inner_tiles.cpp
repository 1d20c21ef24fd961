#include "compiler/search/inner_tiles.hpp"

#include "compiler/search/inner_space.hpp"
#include "compiler/search/tile_space.hpp"

namespace ledge {

InnerTiles::InnerTiles(const TiledLayer& layer, const ByLoop<std::int64_t>& extents, const Hardware& hardware,
                       const LayerMapping& pins, const Levels& levels, std::size_t index)
    : layer_(layer),
      hardware_(hardware),
      levels_(levels),
      index_(index),
      pins_(pins_for(levels[index], hardware, pins)),
      longest_(extents) {
  for (const Loop loop : kLoops) {
    std::int64_t& longest = longest_[slot(loop)];
    for (std::size_t outer = 1; outer <= index; ++outer) {
      const LevelMapping* const pinned = pins_for(levels[outer], hardware, pins);
      if (pinned != nullptr && pinned->tile[slot(loop)] > 0) longest = std::min(longest, pinned->tile[slot(loop)]);
      longest = ceil_div(longest, levels[outer].split.ways(loop));
    }
    const bool innermost = index + 1 == levels.size();
    unit_[slot(loop)] = innermost ? side_for(layer, loop, hardware) : levels[index + 1].tiling.tile[slot(loop)];
  }
}

void InnerTiles::list_sizes(bool in_full) {
  for (const Loop loop : kLoops) {
    std::vector<std::int64_t>& sizes = sizes_[slot(loop)];
    const std::int64_t longest = longest_[slot(loop)];
    const std::int64_t unit = unit_[slot(loop)];
    if (levels_[index_].memory_level == kCellLevel) {
      sizes = {1};
    } else if (pins_ != nullptr && pins_->tile[slot(loop)] > 0) {
      sizes = {longest};
    } else if (in_full) {
      sizes.clear();
      for (std::int64_t size = longest; size > 0; --size) sizes.push_back(size);
    } else {
      tile_ladder(longest, unit, sizes);
    }
    while (index_ + 1 < levels_.size() && sizes.size() > 1 && sizes.back() < unit) sizes.pop_back();
  }
}

ByLoop<std::int64_t> InnerTiles::tile() const {
  ByLoop<std::int64_t> tile;
  for (const Loop loop : kLoops) {
    const std::int64_t pinned = pins_ != nullptr ? pins_->tile[slot(loop)] : 0;
    const std::int64_t covered = piece_[slot(loop)] * levels_[index_].split.ways(loop);
    tile[slot(loop)] = std::min(pinned > 0 ? pinned : covered, extent_of(layer_.nest, loop));
  }
  return tile;
}

/// The levels further out must be able to hold one such tile too.
bool InnerTiles::fits() const {
  ByLoop<std::int64_t> piece = piece_;
  for (std::size_t index = index_;; --index) {
    const Level& level = levels_[index];
    ByOperand<double> bytes{};
    for (const Operand operand : kOperands) {
      if (!level.holds(operand)) continue;
      const MemoryId id = level.memories[slot(operand)];
      double& total = bytes[std::ranges::find(level.memories, id) - level.memories.begin()];
      const Memory& memory = hardware_.memories[id];
      total += inner_buffer_bytes(layer_, piece, operand, memory, hardware_.grid);
      if (total > real(memory.size_bytes - memory.size_bytes % memory.alignment_bytes)) return false;
    }
    if (index == (fits_first_level_ ? 0 : 1)) return true;
    const ByLoop<std::int64_t> extents = extents_of(layer_.nest);
    for (const Loop loop : kLoops) {
      piece[slot(loop)] = std::min(piece[slot(loop)] * level.split.ways(loop), extents[slot(loop)]);
    }
  }
}

std::vector<ByLoop<std::int64_t>> InnerTiles::all() {
  list_sizes(true);
  found_.clear();
  add_all(0);
  return found_;
}

void InnerTiles::add_all(std::size_t depth) {
  if (depth == kLoopCount) {
    if (fits()) found_.push_back(tile());
    return;
  }
  for (const std::int64_t size : sizes_[depth]) {
    piece_[depth] = size;
    add_all(depth + 1);
  }
}

ByLoop<std::int64_t> InnerTiles::smallest() {
  list_sizes(false);
  for (const Loop loop : kLoops) piece_[slot(loop)] = sizes_[slot(loop)].back();
  return tile();
}

/// Shapes that shrink from the whole to one pixel: by whole rows, and where halos make it pay, as near squares.
std::vector<std::vector<InnerTiles::Pixels>> InnerTiles::pixel_ladders() const {
  const std::vector<std::int64_t>& batches = sizes_[slot(Loop::batch)];
  const std::vector<std::int64_t>& rows = sizes_[slot(Loop::rows)];
  const std::vector<std::int64_t>& columns = sizes_[slot(Loop::columns)];
  const bool squares = layer_.nest.kernel_taps() > 1 && rows.size() > 1 && columns.size() > 1;
  std::vector<std::vector<Pixels>> ladders(squares ? 2 : 1);
  for (std::vector<Pixels>& ladder : ladders) {
    for (const std::int64_t batch : batches) ladder.push_back({batch, rows[0], columns[0]});
    const bool by_rows = &ladder == &ladders.front();
    for (std::size_t row = 0, column = 0; row + column + 2 < rows.size() + columns.size();) {
      const bool taller = by_rows || column + 1 == columns.size() || rows[row] >= columns[column];
      ++(taller && row + 1 < rows.size() ? row : column);
      ladder.push_back({batches.back(), rows[row], columns[column]});
    }
  }
  return ladders;
}

/// The shape at `end`, if there is one, is known to fit.
std::size_t InnerTiles::first_that_fits(std::span<const Pixels> pixels, std::size_t end) {
  const auto take = [this](const Pixels& shape) {
    piece_[slot(Loop::batch)] = shape[0];
    piece_[slot(Loop::rows)] = shape[1];
    piece_[slot(Loop::columns)] = shape[2];
  };
  std::size_t first = end;
  for (; first > 0; --first) {
    take(pixels[first - 1]);
    if (!fits()) break;
  }
  if (first < pixels.size()) take(pixels[first]);
  return first;
}

/// Returns whether some tile fills the units of its depth.
bool InnerTiles::add_largest(std::span<const Pixels> pixels) {
  constexpr std::array kDepth{Loop::groups, Loop::filters, Loop::channels};
  const auto count = [&](std::size_t i) { return sizes_[slot(kDepth[i])].size(); };
  const std::array<std::size_t, 3> strides{count(1) * count(2), count(2), 1};
  // By cell of the ladders of depth: the largest shape that fits there.
  std::vector<std::size_t> shapes(count(0) * strides[0]);
  std::array<std::vector<ByLoop<std::int64_t>>, 2> by_fullness;
  for (std::size_t cell = 0; cell < shapes.size(); ++cell) {
    std::size_t known = pixels.size();  // What fits beside a larger depth fits here.
    bool full = true;
    for (std::size_t i = 0; i < kDepth.size(); ++i) {
      const std::size_t loop = slot(kDepth[i]);
      const std::size_t rung = cell / strides[i] % count(i);
      piece_[loop] = sizes_[loop][rung];
      full = full && (rung == 0 || piece_[loop] >= unit_[loop]);
      if (rung > 0) known = std::min(known, shapes[cell - strides[i]]);
    }
    shapes[cell] = full || by_fullness[1].empty() ? first_that_fits(pixels, known) : known;
    if (shapes[cell] < known) by_fullness[full ? 1 : 0].push_back(tile());
  }
  const bool any_full = !by_fullness[1].empty();
  for (const ByLoop<std::int64_t>& sizes : by_fullness[any_full ? 1 : 0]) {
    if (std::ranges::find(found_, sizes) == found_.end()) found_.push_back(sizes);
  }
  return any_full;
}

std::vector<ByLoop<std::int64_t>> InnerTiles::largest() {
  list_sizes(false);
  found_.clear();
  const std::vector<std::vector<Pixels>> ladders = pixel_ladders();
  const std::vector<std::int64_t>& rows = sizes_[slot(Loop::kernel_rows)];
  const std::vector<std::int64_t>& columns = sizes_[slot(Loop::kernel_columns)];
  for (const bool fits_first_level : {true, false}) {
    fits_first_level_ = fits_first_level;
    // The kernel is cut, rows first, until the depth has room.
    bool roomy = false;
    for (std::size_t cuts = 0; !roomy && cuts + 1 < rows.size() + columns.size(); ++cuts) {
      const std::size_t row = std::min(cuts, rows.size() - 1);
      piece_[slot(Loop::kernel_rows)] = rows[row];
      piece_[slot(Loop::kernel_columns)] = columns[cuts - row];
      for (const std::vector<Pixels>& ladder : ladders) roomy = add_largest(ladder) || roomy;
    }
    if (!found_.empty()) break;
  }
  return found_;
}

}  // namespace ledge
