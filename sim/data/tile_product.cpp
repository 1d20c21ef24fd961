#include "sim/data/tile_product.hpp"

#include <Eigen/Core>

namespace ledge::machine {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Strided = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;
using ConstStrided = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;

/// Windows are unrolled for up to so many values at a time.
constexpr std::int64_t kMostUnrolled = 1 << 16;

/// The array's work on one piece: the product of its unrolled windows and its weights.
class ArrayProduct {
 public:
  ArrayProduct(const TileJob& job, const Tile& piece, const Patch& inputs, const Patch* weights, Patch& sums)
      : inputs_(inputs),
        weights_(weights),
        sums_(sums),
        groups_(piece[slot(Loop::groups)].size()),
        channels_(piece[slot(Loop::channels)].size()),
        filters_(piece[slot(Loop::filters)].size()) {
    const Nest& nest = job.frame.member->nest;
    const std::int64_t line = std::ssize(inputs.points[0]) * std::ssize(inputs.points[1]);
    across_ = taps_along(1, piece[slot(Loop::kernel_columns)], nest.column_stride, nest.column_dilation, nest.pad_left,
                         std::ssize(inputs.points[0]));
    down_ = taps_along(2, piece[slot(Loop::kernel_rows)], nest.row_stride, nest.row_dilation, nest.pad_top, line);
    image_ = line * std::ssize(inputs.points[2]);
  }

  void run() {
    const std::int64_t pixels = count_of(sums_.points) / (groups_ * filters_);
    if (weights_ == nullptr || channels_ * filters_ == 1) {
      for (std::int64_t pixel = 0; pixel < pixels; ++pixel) run_on_lanes(pixel);
      return;
    }
    const std::int64_t depth = down_.cols() * across_.cols() * channels_;
    const std::int64_t most = std::max<std::int64_t>(kMostUnrolled / depth, 64);
    Matrix windows;
    for (std::int64_t group = 0; group < groups_; ++group) {
      const Eigen::OuterStride<> stride(groups_ * filters_);
      const ConstStrided kernel(&weights_->values[group * filters_], depth, filters_, stride);
      for (std::int64_t first = 0; first < pixels; first += most) {
        windows.setZero(std::min(most, pixels - first), depth);
        for (std::int64_t row = 0; row < windows.rows(); ++row) {
          for_each_tap(first + row, [&](std::int64_t tap, const float* read) {
            std::copy_n(read + group * channels_, channels_, &windows(row, tap * channels_));
          });
        }
        Strided(&sums_.values[(first * groups_ + group) * filters_], windows.rows(), filters_, stride).noalias() +=
            windows * kernel;
      }
    }
  }

 private:
  using Taps = Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  /// By output and tap: the offset of the input that it reads, unless that is padding.
  Taps taps_along(std::size_t axis, Interval taps, std::int64_t stride, std::int64_t dilation, std::int64_t pad,
                  std::int64_t pitch) const {
    const std::vector<std::int64_t>& there = inputs_.points[axis];
    Taps offsets(std::ssize(sums_.points[axis]), taps.size());
    for (std::int64_t output = 0; output < offsets.rows(); ++output) {
      for (std::int64_t tap = 0; tap < taps.size(); ++tap) {
        const std::int64_t at = sums_.points[axis][output] * stride + (taps.first + tap) * dilation - pad;
        const auto found = std::ranges::lower_bound(there, at);
        offsets(output, tap) = found != there.end() && *found == at ? (found - there.begin()) * pitch : kNowhere;
      }
    }
    return offsets;
  }

  template <typename Visit>
  void for_each_tap(std::int64_t pixel, const Visit& visit) const {
    const std::int64_t column = pixel % across_.rows();
    const std::int64_t row = pixel / across_.rows() % down_.rows();
    const std::int64_t image = pixel / across_.rows() / down_.rows();
    for (std::int64_t r = 0; r < down_.cols(); ++r) {
      for (std::int64_t s = 0; s < across_.cols(); ++s) {
        const std::int64_t offset = down_(row, r) + across_(column, s);
        if (offset >= 0) visit(r * across_.cols() + s, &inputs_.values[image * image_ + offset]);
      }
    }
  }

  void run_on_lanes(std::int64_t pixel) {
    Eigen::Map<Eigen::ArrayXf> sums(&sums_.values[pixel * groups_], groups_);
    for_each_tap(pixel, [&](std::int64_t tap, const float* read) {
      using Lanes = Eigen::Map<const Eigen::ArrayXf>;
      if (weights_ != nullptr) {
        sums += Lanes(read, groups_) * Lanes(&weights_->values[tap * groups_], groups_);
      } else if (channels_ == 1) {
        sums += Lanes(read, groups_);
      } else {
        sums += Eigen::Map<const Matrix>(read, groups_, channels_).rowwise().sum().array();
      }
    });
  }

  const Patch& inputs_;
  const Patch* weights_;
  Patch& sums_;
  std::int64_t groups_;
  std::int64_t channels_;
  std::int64_t filters_;
  Taps across_;
  Taps down_;
  std::int64_t image_ = 0;
};

class LevelRun {
 public:
  LevelRun(std::span<const Level> levels, std::span<const Buffer> buffers, Holdings& holdings, const TileJob& job,
           std::int64_t core, const OnLoss& on_loss)
      : levels_(levels), buffers_(buffers), holdings_(holdings), job_(job), core_(core), on_loss_(on_loss) {}

  /// `piece` is what one instance of the level before holds.
  Patch run(std::size_t level, const Tile& piece, const TileOperands& operands) const {
    Patch sums(points_of(job_.frame.box_of(piece, Operand::outputs)));
    if (buffers_.empty() || level == levels_.size() || levels_[level].memory_level == kCellLevel) {
      run_array(piece, operands, sums);
    } else {
      Tile tile = piece;
      cut(level, 0, piece, tile, operands, sums);
    }
    return sums;
  }

 private:
  void run_array(const Tile& piece, const TileOperands& operands, Patch& sums) const {
    const auto& [inputs, weights] = operands.factors;
    const Patch* const kernel = weights.empty() ? nullptr : weights.data();
    for (const Patch& source : inputs) {
      if (kernel == nullptr || !job_.stage.reads_exponents(job_.member)) {
        ArrayProduct(job_, piece, source, kernel, sums).run();
        continue;
      }
      Patch powers = source;
      for (float& value : powers.values) value = static_cast<float>(1U << (static_cast<unsigned>(value) & 7U) >> 1U);
      ArrayProduct(job_, piece, powers, kernel, sums).run();
    }
  }

  void cut(std::size_t level, std::size_t depth, const Tile& whole, Tile& tile, const TileOperands& operands,
           Patch& sums) const {
    if (depth == kLoopCount) return run_instance(level, tile, operands, sums);
    const Loop loop = levels_[level].tiling.order[depth];
    const Interval all = whole[slot(loop)];
    const std::int64_t given = levels_[level].tiling.tile[slot(loop)];
    const std::int64_t size = given == 0 ? all.size() : given;
    for (std::int64_t first = all.first; first < all.end; first += size) {
      const std::int64_t end = std::min(first + size, all.end);
      const std::int64_t each = ceil_div(end - first, levels_[level].split.ways(loop));
      for (std::int64_t at = first; at < end; at += each) {
        tile[slot(loop)] = {at, std::min(at + each, end)};
        cut(level, depth + 1, whole, tile, operands, sums);
      }
    }
  }

  /// Without cells if the operand passes the level by.
  Cells cells_of(std::size_t level, Operand operand, std::int64_t bits) const {
    for (const Buffer& buffer : buffers_) {
      if (buffer.operand == operand && buffer.memory == levels_[level].memories[slot(operand)])
        return holdings_.inner_tile(buffer, core_, bits);
    }
    return {};
  }

  void pass_through(Cells& cells, Patch& patch) const {
    if (cells.memory == kOffChip) return;
    const auto whole_number = [&](float value) {
      return static_cast<std::uint32_t>(static_cast<std::uint64_t>(value)) & cells.mask();
    };
    for (std::int64_t i = 0; i < std::ssize(patch.values); ++i) cells.set(i, whole_number(patch.values[i]));
    for (std::int64_t i = 0; i < std::ssize(patch.values); ++i) {
      if (cells.get(i) != whole_number(patch.values[i])) on_loss_(cells, i);
      patch.values[i] = static_cast<float>(cells.get(i));
    }
    cells.first_bit += std::ssize(patch.values) * cells.bits;
  }

  void run_instance(std::size_t level, const Tile& piece, const TileOperands& operands, Patch& sums) const {
    TileOperands own;
    for (const Operand operand : {Operand::inputs, Operand::weights}) {
      Cells cells = cells_of(level, operand, 8);
      for (std::size_t source = 0; source < operands.factors[slot(operand)].size(); ++source) {
        const Patch& outer = operands.factors[slot(operand)][source];
        Patch& inner = own.factors[slot(operand)].emplace_back(points_of(job_.frame.box_of(piece, operand)));
        const Offsets offsets = packed_offsets(outer.points, inner.points);
        for_each_element(offsets, offsets, [&](std::size_t i, std::int64_t at, std::int64_t /*same*/) {
          if (at >= 0) inner.values[i] = outer.values[at];
        });
        const TensorView& view = job_.operands.sources[slot(operand)][source];
        cells.bits = holdings_.bits_of(view);
        if (view.extents == view.space) pass_through(cells, inner);
      }
    }
    Patch made = run(level + 1, piece, own);
    Cells cells = cells_of(level, Operand::outputs, job_.step.uses[slot(Operand::outputs)].bits);
    pass_through(cells, made);
    const Offsets offsets = packed_offsets(sums.points, made.points);
    for_each_element(offsets, offsets,
                     [&](std::size_t i, std::int64_t at, std::int64_t /*same*/) { sums.values[at] += made.values[i]; });
  }

  std::span<const Level> levels_;
  std::span<const Buffer> buffers_;
  Holdings& holdings_;
  const TileJob& job_;
  std::int64_t core_;
  const OnLoss& on_loss_;
};

}  // namespace

Patch multiply_tile(const Program& program, const DataPlan& plan, Holdings& holdings, const TileJob& job,
                    std::int64_t core, const Tile& piece, const TileOperands& operands, const OnLoss& on_loss) {
  return LevelRun(program.levels_of(job.step), plan.steps[job.command.step].inner_tiles, holdings, job, core, on_loss)
      .run(1, piece, operands);
}

}  // namespace ledge::machine
