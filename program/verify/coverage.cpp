#include <algorithm>
#include <cmath>

#include "program/verify/checks.hpp"

namespace ledge::verifier {
namespace {

/// One axis of a sliding window.
struct Axis {
  std::int64_t outputs;
  std::int64_t inputs;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t pad;
  Loop loop;
  Loop kernel;
};

std::array<Axis, 2> axes_of(const Nest& n) {
  return {{{n.rows, n.input_rows, n.row_stride, n.row_dilation, n.pad_top, Loop::rows, Loop::kernel_rows},
           {n.columns, n.input_columns, n.column_stride, n.column_dilation, n.pad_left, Loop::columns,
            Loop::kernel_columns}}};
}

/// Of a tensor's rows and of its columns.
using Shares = std::array<double, 2>;

/// The share of an attention's scores that its mask shows.
double visible_share(const Mask& mask, std::int64_t keys) {
  if (mask.tokens == 0 || mask.tokens > keys) return 1;
  // Each token sees one key more than the one before, until the window is full.
  const auto fewest = static_cast<double>(keys - mask.tokens + 1);
  const auto most = static_cast<double>(mask.window > 0 ? std::min(mask.window, keys) : keys);
  const double growing = std::max(most - fewest, 0.0);
  const double all = static_cast<double>(mask.tokens) * most - growing * (growing + 1) / 2;
  return all / static_cast<double>(mask.tokens) / static_cast<double>(keys);
}

class Coverage {
 public:
  Coverage(const Program& program, std::vector<Violation>& found)
      : program_(program), found_(found), wanted_(program.activations.size()) {}

  /// From the last step back, since a band needs of its producers only what it reads.
  void check(const Stage& stage) {
    check_band_rows(stage);
    for (StepId id = stage.steps.end() - 1; id >= stage.steps.first; --id) {
      const Step& step = program_.steps[id];
      if (step.kind == StepKind::host) continue;
      const Shares shares = shares_to_compute(step);
      for (const ActivationId input : program_.inputs_of(step)) note_read(step, input, shares);
      if (step.kind == StepKind::view || step.nest.inputs() == 0) continue;
      check_work(stage, step, shares[0] * shares[1] * unmasked_share(stage, step));
      if (step.bands.count > 0) check_halos(stage, step);
    }
  }

 private:
  void report(Fault fault, const Step& step, std::optional<Loop> loop, double needed, double available) {
    found_.push_back({fault, step.layer, loop, {}, {}, {}, checked_round(needed), checked_round(available)});
  }

  void check_band_rows(const Stage& stage) {
    const Step& last = program_.steps[stage.steps.end() - 1];
    const std::int64_t reached = checked_mul(stage.bands / stage.bands_across, stage.band_rows);
    if (stage.band_rows == 0 || stage.cut >= 0 || last.nest.transposed || reached >= last.nest.rows) return;
    // A layer without a window may have its rows counted in another way, and its elements are counted below.
    if (!last.multiplies() && last.nest.kernel_taps() == 1) return;
    report(Fault::uncovered, last, Loop::rows, static_cast<double>(last.nest.rows), static_cast<double>(reached));
  }

  /// Only a stage that is all of an attention may leave out what its mask hides.
  double unmasked_share(const Stage& stage, const Step& step) const {
    const Step& first = program_.steps[stage.steps.first];
    const bool attends = stage.cut >= 0 && stage.steps.count > 2 && first.op == OpKind::batch_matmul &&
                         program_.steps[stage.steps.end() - 1].mask == first.mask;
    return attends && step.kind != StepKind::view ? visible_share(first.mask, first.nest.filters) : 1;
  }

  /// All of it, unless the result exists only in bands, and its readers skip some rows or columns.
  Shares shares_to_compute(const Step& step) const {
    Shares shares{};
    for (const ActivationId id : program_.outputs_of(step)) {
      const bool banded = program_.activations[id].residence == Residence::banded;
      for (std::size_t i = 0; i < 2; ++i) shares[i] = std::max(shares[i], banded ? wanted_[id][i] : 1);
    }
    return shares;
  }

  void note_read(const Step& step, ActivationId input, Shares shares) {
    for (std::size_t i = 0; i < 2; ++i) {
      const Axis axis = axes_of(step.nest)[i];
      if (axis.inputs > 0 && (step.multiplies() || is_pool(step.op))) {
        const double outputs = std::floor(shares[i] * static_cast<double>(axis.outputs));
        const auto taps = static_cast<double>(extent_of(step.nest, axis.kernel));
        const auto stride = static_cast<double>(axis.stride);
        // At the least, a window moves on by the smaller of its stride and its size.
        const double read = step.nest.transposed
                                ? (outputs - taps) / stride
                                : (outputs - 1) * std::min(stride, taps) + taps - static_cast<double>(axis.pad);
        shares[i] = std::clamp(read / static_cast<double>(axis.inputs), 0.0, 1.0);
      }
      wanted_[input][i] = std::max(wanted_[input][i], shares[i]);
    }
  }

  void check_work(const Stage& stage, const Step& step, double share) {
    std::int64_t bands = 0;
    double pixels = 0;
    double results = 0;
    for (const Band& band : program_.bands_of(step)) {
      const Nest& n = band.nest;
      bands += band.count;
      // Bands may take a matrix product's groups, and an attention's keys, a part at a time.
      const bool in_parts = stage.cut >= 0 && step.op == OpKind::batch_matmul && step.nest.weights() > 0;
      const double part = in_parts ? static_cast<double>(n.weights()) / static_cast<double>(step.nest.weights()) : 1;
      pixels += static_cast<double>(band.count) * static_cast<double>(checked_mul(n.batch, n.rows, n.columns)) * part;
      results += static_cast<double>(band.count) * static_cast<double>(n.outputs());
      if (step.multiplies() && !in_parts && n.weights() < step.nest.weights()) return report_short_depth(step, n);
    }
    const Nest& wanted = step.nest;
    double needed = 0;
    double reached = pixels;
    if (!step.multiplies()) {
      // Such a layer may be looped over in any shape.
      for (const ActivationId id : program_.outputs_of(step))
        needed += static_cast<double>(program_.activations[id].shape.elements());
      reached = results * step.uses[slot(Operand::outputs)].share;
      needed = std::min(needed, static_cast<double>(wanted.outputs()));
    } else if (wanted.transposed) {
      needed =
          static_cast<double>(checked_mul(wanted.batch, std::min(wanted.input_rows, wanted.rows / wanted.row_stride),
                                          std::min(wanted.input_columns, wanted.columns / wanted.column_stride)));
    } else if (wanted.weights() > 0) {
      needed = static_cast<double>(checked_mul(wanted.batch, wanted.rows, wanted.columns));
    }
    if (reached * (1 + 1e-9) < needed * share)
      return report(Fault::uncovered, step, Loop::rows, needed * share, reached);
    if (bands > 0 && stage.cut < 0 && bands != stage.bands) {
      report(Fault::uncovered, step, Loop::rows, static_cast<double>(stage.bands), static_cast<double>(bands));
    }
  }

  void report_short_depth(const Step& step, const Nest& band) {
    for (const Loop loop : ~kPixelLoops) {
      if (extent_of(band, loop) >= extent_of(step.nest, loop)) continue;
      return report(Fault::uncovered, step, loop, static_cast<double>(extent_of(step.nest, loop)),
                    static_cast<double>(extent_of(band, loop)));
    }
  }

  void check_halos(const Stage& stage, const Step& step) {
    const Tiling& tiling = program_.tiling_of(step);
    const Nest& nest = program_.bands_of(step).front().nest;
    const std::array<bool, 2> banded{stage.bands > stage.bands_across, stage.bands_across > 1};
    for (std::size_t i = 0; i < 2; ++i) {
      const Axis axis = axes_of(nest)[i];
      const std::int64_t loaded = tiling.halo[i];
      const std::int64_t needed = (tile_size(nest, tiling, axis.kernel) - 1) * axis.dilation + 1 - axis.stride;
      if (loaded == kKernelHalo || loaded >= needed) continue;
      // Where the one tile ends in padding, it loses nothing.
      const bool one_tile =
          !banded[i] && tile_count(nest, tiling, axis.loop) * tile_count(nest, tiling, axis.kernel) == 1;
      if (one_tile && axis.outputs * axis.stride + loaded - axis.pad >= axis.inputs) continue;
      report(Fault::halo, step, axis.loop, static_cast<double>(needed), static_cast<double>(loaded));
    }
  }

  const Program& program_;
  std::vector<Violation>& found_;
  std::vector<Shares> wanted_;  ///< By activation: how much of it its readers need.
};

}  // namespace

void check_coverage(const Program& program, std::vector<Violation>& found) {
  Coverage coverage(program, found);
  for (const Stage& stage : program.stages) coverage.check(stage);
}

}  // namespace ledge::verifier
