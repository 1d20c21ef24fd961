#include "sim/data/reference.hpp"

#include <Eigen/Core>
#include <cmath>
#include <random>

#include "sim/data/cells.hpp"

namespace ledge::machine {
namespace {

/// A row for each pixel, and a column for each channel.
using Map = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using ByteRow = Eigen::Map<const Eigen::Matrix<std::uint8_t, 1, Eigen::Dynamic>>;

/// Adds one tap of the kernel. `taps` has a row for each channel of each tap; without it, all weights are 1.
void add_tap(const Nest& n, const Map& inputs, const Map* taps, std::int64_t tap, Map& sums) {
  if (taps == nullptr && n.channels == 1) {
    sums += inputs;
  } else if (n.channels * n.filters == 1) {
    sums += inputs * taps->row(tap).asDiagonal();
  } else {
    for (std::int64_t group = 0; group < n.groups; ++group) {
      const auto own = inputs.middleCols(group * n.channels, n.channels);
      auto made = sums.middleCols(group * n.filters, n.filters);
      if (taps == nullptr) {
        made += own.rowwise().sum();
      } else {
        made.noalias() += own * taps->block(tap * n.channels, group * n.filters, n.channels, n.filters);
      }
    }
  }
}

/// Calls `visit(a, b)` for each pixel `a` of a map of `rows` by `columns`, and the pixel `b` of another map that the
/// tap joins it to: the input that an output reads, or in a transposed convolution the output that an input feeds.
template <typename Visit>
void for_each_pair(const Nest& n, std::int64_t tap, const Visit& visit) {
  std::array<std::int64_t, 2> rows{n.rows, n.input_rows};
  std::array<std::int64_t, 2> columns{n.columns, n.input_columns};
  if (n.transposed) {
    std::swap(rows[0], rows[1]);
    std::swap(columns[0], columns[1]);
  }
  for (std::int64_t pixel = 0; pixel < n.batch * rows[0] * columns[0]; ++pixel) {
    const std::int64_t line = pixel / columns[0];
    const std::int64_t y = line % rows[0] * n.row_stride + tap / n.kernel_columns * n.row_dilation - n.pad_top;
    const std::int64_t x =
        pixel % columns[0] * n.column_stride + tap % n.kernel_columns * n.column_dilation - n.pad_left;
    if (y >= 0 && y < rows[1] && x >= 0 && x < columns[1])
      visit(pixel, (line / rows[0] * rows[1] + y) * columns[1] + x);
  }
}

Map convolve(const Nest& n, const Map& inputs, const Map* taps) {
  Map sums = Map::Zero(n.batch * n.rows * n.columns, n.groups * n.filters);
  Map moved;
  for (std::int64_t tap = 0; tap < n.kernel_taps(); ++tap) {
    if (n.transposed) {
      moved.setZero(inputs.rows(), sums.cols());
      add_tap(n, inputs, taps, tap, moved);
      for_each_pair(n, tap, [&](std::int64_t input, std::int64_t output) { sums.row(output) += moved.row(input); });
    } else {
      moved.setZero(sums.rows(), inputs.cols());
      for_each_pair(n, tap, [&](std::int64_t output, std::int64_t input) { moved.row(output) = inputs.row(input); });
      add_tap(n, moved, taps, tap, sums);
    }
  }
  return sums;
}

/// A transposed convolution's kernel as it is laid out for the chip: a plain one with filters for each phase.
Values kernel_by_phases(const Nest& n, const Nest& phased, const Map& taps) {
  Values values(phased.weights());
  for (std::int64_t row = 0; row < taps.rows(); ++row) {
    const std::int64_t tap = row / n.channels;
    const auto [back_down, phase_down] = std::div(tap / n.kernel_columns * n.row_dilation, std::int64_t{n.row_stride});
    const auto [back_across, phase_across] =
        std::div(tap % n.kernel_columns * n.column_dilation, std::int64_t{n.column_stride});
    const std::int64_t place = phased.kernel_taps() - 1 - (back_down * phased.kernel_columns + back_across);
    for (std::int64_t column = 0; column < taps.cols(); ++column) {
      const std::int64_t filter = (phase_down * n.column_stride + phase_across) * n.filters + column % n.filters;
      values[((place * n.channels + row % n.channels) * n.groups + column / n.filters) * phased.filters + filter] =
          static_cast<std::uint8_t>(taps(row, column));
    }
  }
  return values;
}

class ReferenceRun {
 public:
  ReferenceRun(const Program& program, const DataPlan& plan, Reference& reference)
      : program_(program), plan_(plan), reference_(reference) {}

  void run(const DataStage& stage) {
    const StageFrames& frames = stage.frames;
    for (std::size_t i = 0; i < frames.operands.size(); ++i) {
      const StepOperands& operands = frames.operands[i];
      if (operands.result.tensor == kNoActivation) continue;
      if (frames.shape.attention && i == frames.shape.attention->softmax) {
        seed_other_inputs(frames, i);
        return keep(frames.operands.back().result,
                    attend(stage, *frames.shape.attention, operands.sources[0][0], frames.operands.back()));
      }
      Map values = sums_of(operands, frames.shape.members[i].nest);
      requantise(values, program_.steps[operands.step].uses[slot(Operand::outputs)].bits);
      add_riders(operands, values);
      keep(operands.result, values);
    }
  }

 private:
  Values seeded(std::int64_t count, std::int64_t bits) {
    Values values(count);
    for (std::uint8_t& value : values) value = quantise(static_cast<std::uint32_t>(random_()), bits);
    return values;
  }

  const Values& values_of(const TensorView& view, Operand operand) {
    if (view.tensor == kNoActivation) {
      return reference_.constants[view.reader][slot(operand)] =
                 seeded(elements_of(view.space), plan_.steps[view.reader].weight_bits);
    }
    Values& values = reference_.activations[view.tensor];
    if (values.empty()) {
      values = seeded(program_.activations[view.tensor].shape.elements(), plan_.value_bits);
      reference_.seeded[view.tensor] = std::ssize(values);
    }
    return values;
  }

  /// A tensor that is smaller than the loops is enlarged by repeating its elements, and a larger one is cropped.
  Map read(const TensorView& view, Operand operand) {
    const Values& values = values_of(view, operand);
    const Extents& to = view.space;
    const Extents& from = view.extents;
    const auto source = [&](std::size_t axis, std::int64_t at) { return std::min(at, at * from[axis] / to[axis]); };
    Map map(to[3] * to[2] * to[1], to[0]);
    for (std::int64_t pixel = 0; pixel < map.rows(); ++pixel) {
      const std::int64_t line = source(3, pixel / to[1] / to[2]) * from[2] + source(2, pixel / to[1] % to[2]);
      const ByteRow row(&values[(line * from[1] + source(1, pixel % to[1])) * from[0]], from[0]);
      if (from[0] >= to[0]) map.row(pixel) = row.head(to[0]).cast<float>();
      for (std::int64_t at = 0; from[0] < to[0] && at < to[0]; ++at) map(pixel, at) = row[source(0, at)];
    }
    return map;
  }

  Map sums_of(const StepOperands& operands, const Nest& nest) {
    const Step& step = program_.steps[operands.step];
    Map inputs = Map::Zero(nest.batch * nest.input_rows * nest.input_columns, nest.groups * nest.channels);
    for (const TensorView& source : operands.sources[slot(Operand::inputs)]) inputs += read(source, Operand::inputs);
    if (!step.multiplies()) return convolve(nest, inputs, nullptr);
    if (!step.nest.transposed) {
      const Map taps = read(operands.sources[slot(Operand::weights)][0], Operand::weights);
      return convolve(nest, inputs, &taps);
    }
    const Extents kernel = space_of(step.nest, Operand::weights);
    const Map taps = read({kNoActivation, operands.step, kernel, kernel}, Operand::weights);
    reference_.constants[operands.step][slot(Operand::weights)] = kernel_by_phases(step.nest, nest, taps);
    return convolve(step.nest, inputs, &taps);
  }

  /// Sums wrap round at their width.
  void requantise(Map& sums, std::int64_t bits) const {
    const std::uint32_t mask = Cells{.bits = bits}.mask();
    sums = sums.unaryExpr(
        [&](float sum) -> float { return quantise(static_cast<std::uint32_t>(sum) & mask, plan_.value_bits); });
  }

  void add_riders(const StepOperands& operands, Map& values) {
    if (operands.last_rider == operands.step) return;
    std::vector<Map> made{values};
    for (StepId id = operands.step + 1; id <= operands.last_rider; ++id) {
      values.setZero();
      for (const ActivationId input : program_.inputs_of(program_.steps[id])) {
        const StepId producer = program_.activations[input].producer;
        if (producer >= operands.step) values += made[producer - operands.step];
      }
      for (const TensorView& side : operands.sources[slot(Operand::outputs)]) {
        if (side.reader == id) values += read(side, Operand::outputs);
      }
      requantise(values, Cells::kValueBits);
      made.push_back(values);
    }
  }

  /// The steps after an attention's softmax pass its probabilities on as they are, but still load their other inputs.
  void seed_other_inputs(const StageFrames& frames, std::size_t softmax) {
    for (std::size_t i = softmax + 1; i + 1 < frames.operands.size(); ++i) {
      for (const TensorView& source : frames.operands[i].sources[slot(Operand::inputs)]) {
        if (program_.activations[source.tensor].producer < frames.steps.first) values_of(source, Operand::inputs);
      }
    }
  }

  Map attend(const DataStage& stage, const Attention& attention, const TensorView& scored, const StepOperands& last) {
    const Nest& nest = stage.frames.shape.last().nest;
    const Map scores = read(scored, Operand::inputs);
    const Map values = read(last.sources[slot(Operand::weights)][0], Operand::weights);
    const auto [tokens, window] = attention.mask;
    const std::int64_t keys = nest.channels;
    Map means(scores.rows(), values.cols());
    for (std::int64_t group = 0; group < nest.groups; ++group) {
      Eigen::MatrixXd weights = scores.middleCols(group * keys, keys).cast<double>().unaryExpr([&](double score) {
        return std::exp2(std::fmod(score, stage.exponents));
      });
      for (std::int64_t row = 0; tokens > 0 && row < weights.rows(); ++row) {
        const std::int64_t later = tokens - 1 - row % tokens;
        weights.row(row).tail(later).setZero();
        if (window > 0) weights.row(row).head(std::max<std::int64_t>(keys - later - window, 0)).setZero();
      }
      const Eigen::MatrixXd sums = weights * values.middleCols(group * nest.filters, nest.filters).cast<double>();
      means.middleCols(group * nest.filters, nest.filters) =
          ((sums.array() * kMeanParts).colwise() / weights.rowwise().sum().array()).floor().cast<float>();
    }
    requantise(means, Cells::kValueBits);
    return means;
  }

  void keep(const TensorView& result, const Map& made) {
    Values& values = reference_.activations[result.tensor] = seeded(result.first, plan_.value_bits);
    reference_.seeded[result.tensor] = result.first;
    // The DMA knows only those halves of a byte that it has written itself.
    for (std::int64_t end = result.first; end * result.bits > result.first * result.bits / 8 * 8; --end)
      values[end - 1] = 0;
    const auto [depth, columns, rows, images] = result.extents;
    for (std::int64_t pixel = 0; pixel < images * rows * columns; ++pixel) {
      const std::int64_t line = pixel / columns / rows * result.space[2] + pixel / columns % rows;
      const float* const row = &made(line * result.space[1] + pixel % columns, 0);
      values.insert(values.end(), row, row + depth);
    }
  }

  const Program& program_;
  const DataPlan& plan_;
  Reference& reference_;
  std::minstd_rand random_;
};

}  // namespace

Reference::Reference(const Program& program, const DataPlan& plan)
    : activations(program.activations.size()), seeded(activations.size()), constants(program.steps.size()) {
  ReferenceRun run(program, plan, *this);
  for (const std::unique_ptr<DataStage>& stage : plan.stages) run.run(*stage);
}

}  // namespace ledge::machine
