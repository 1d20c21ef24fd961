#include "program/tiled_price.hpp"

#include <cmath>

#include "program/array_cycles.hpp"
#include "program/tile_cost.hpp"

namespace ledge {
namespace {

constexpr std::size_t kIn = slot(Operand::inputs);
constexpr std::size_t kWeights = slot(Operand::weights);
constexpr std::size_t kOut = slot(Operand::outputs);

/// Calls `visit` with the step's layer in each band from `first` up to `end` that has rows of it.
template <typename Visit>
void for_bands(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware, Interval bands,
               const Visit& visit) {
  if (!is_tiled(program, step)) return;
  const TiledLayer layer = tiled_layer(program, step, hardware);
  if (stage.bands == 1) return visit(layer);
  const StepId id = program.buffers[program.outputs_of(step)[0]].producer;
  std::vector<Interval> rows;
  for (std::int64_t band = bands.first; band < bands.end; ++band) {
    band_rows(program, stage, band, rows);
    if (const Interval own = rows[id - stage.steps.first]; own.size() > 0) visit(with_rows(layer, own));
  }
}

void add(std::int64_t& sum, double more) { sum = checked_add(sum, checked_round(more)); }

/// Hands out a fractional quantity in whole units, so that the parts add up to the rounded total.
class Portions {
 public:
  std::int64_t take(double amount) {
    // Kahan's summation: millions of small parts must not drift.
    const double corrected = amount - error_;
    const double total = total_ + corrected;
    error_ = (total - total_) - corrected;
    total_ = total;
    const std::int64_t part = checked_round(total_) - given_;
    given_ += part;
    return part;
  }

 private:
  double total_ = 0;
  double error_ = 0;
  std::int64_t given_ = 0;
};

/// Runs the loops of a tiling piece by piece, and tracks which tiles are on chip.
class PieceWalk {
 public:
  PieceWalk(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling)
      : layer_(layer), hardware_(hardware), tiling_(tiling), costed_(layer, hardware, tiling) {
    const Activity activity = costed_.cost.activity(costed_.cuts, costed_.pieces, costed_.reuse);
    sram_bytes_ = activity.array_bytes;
    sram_bytes_[kOut] /= 2;
  }

  void run(const std::function<void(const Work&)>& visit) {
    std::array<bool, 3> arrived{true, true, true};
    for (bool more = true; more;) {
      const std::array<std::int64_t, kLoopCount> at = position_;
      std::array<bool, 3> changes{};
      more = advance(changes);
      visit(piece(at, arrived, changes[kOut]));
      arrived = changes;
    }
  }

 private:
  /// Moves to the next piece, marks the operands whose tile changes, and returns whether there is one.
  bool advance(std::array<bool, 3>& changes) {
    for (std::size_t depth = kLoopCount; depth-- > 0;) {
      const Loop loop = tiling_.order[depth];
      const Cut& cut = costed_.loop_cuts[slot(loop)];
      if (cut.trips == 1) continue;
      for (const Operand operand : kOperands) changes[slot(operand)] |= indexes(loop, operand);
      std::int64_t& position = position_[slot(loop)];
      position += cut.tile;
      if (position < extent_of(layer_.nest, loop)) return true;
      position = 0;
    }
    changes.fill(true);
    return false;
  }

  Work piece(const std::array<std::int64_t, kLoopCount>& at, std::array<bool, 3> arrived, bool leaves) {
    const TileCost& cost = costed_.cost;
    const auto taps = static_cast<double>(layer_.nest.kernel_taps());
    std::array<double, 3> elements{1, taps, 1};
    std::array<bool, 3> first_use{true, true, true};
    std::array<std::int64_t, kLoopCount> shares{};
    bool last_channels = true;
    for (const Loop loop : kLoops) {
      const Window& window = cost.window(loop);
      const Interval tile{at[slot(loop)],
                          std::min(at[slot(loop)] + costed_.loop_cuts[slot(loop)].tile, window.outputs)};
      shares[slot(loop)] = ceil_div(tile.size(), cost.ways(loop));
      if (loop == Loop::channels) last_channels = tile.end == window.outputs;
      for (const Operand operand : kOperands) {
        if (indexes(loop, operand)) {
          elements[slot(operand)] *= static_cast<double>(operand == Operand::inputs ? window.reads(tile) : tile.size());
        } else if (tile.first > 0) {
          first_use[slot(operand)] = false;
        }
      }
    }
    const auto load = [&](Operand operand) -> Bytes {
      const std::size_t i = slot(operand);
      if (!arrived[i] || (tiling_.hold[i] && !first_use[i])) return 0;
      return link_[i].take(elements[i] * cost.link_share_bytes(operand));
    };
    const double sums = elements[kOut] * cost.element_bytes(Operand::outputs);
    const double finished = elements[kOut] * cost.link_share_bytes(Operand::outputs);
    const Cycles compute = cycles_of(shares);
    const double part = static_cast<double>(compute) / costed_.pieces.compute;
    return {.input_bytes = load(Operand::inputs),
            .weight_bytes = load(Operand::weights),
            .partial_sum_bytes = arrived[kOut] && !first_use[kOut] && !tiling_.hold[kOut] ? read_back_.take(sums) : 0,
            .compute = compute,
            .sram_input_bytes = sram_[kIn].take(part * sram_bytes_[kIn]),
            .sram_weight_bytes = sram_[kWeights].take(part * sram_bytes_[kWeights]),
            .sram_output_bytes = sram_[kOut].take(part * sram_bytes_[kOut]),
            .output_bytes = leaves && (last_channels || !tiling_.hold[kOut])
                                ? link_[kOut].take(last_channels ? finished : sums)
                                : 0};
  }

  Cycles cycles_of(const std::array<std::int64_t, kLoopCount>& shares) {
    const auto [n, g, p, q, k, c] = shares;
    const Product product{checked_mul(n, p, q), checked_mul(c, layer_.nest.kernel_taps()), k};
    if (layer_.on_array) return checked_mul(g, array_cycles(hardware_.array, product));
    if (layer_.lane_a_group()) return checked_mul(ceil_div(g, hardware_.array.vector_lanes), product.macs());
    // The lanes run on from one piece into the next.
    double all = static_cast<double>(layer_.nest.kernel_taps());
    for (const Cut& cut : costed_.loop_cuts) all *= cut.shares;
    return lanes_.take(static_cast<double>(checked_mul(g, product.macs())) / all * costed_.pieces.compute);
  }

  const TiledLayer& layer_;
  const Hardware& hardware_;
  const Tiling& tiling_;
  const CostedTiling costed_;
  std::array<std::int64_t, kLoopCount> position_{};
  std::array<double, 3> sram_bytes_{};
  std::array<Portions, 3> link_;
  std::array<Portions, 3> sram_;
  Portions read_back_;
  Portions lanes_;
};

}  // namespace

StepPrice price_tiled_step(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware) {
  StepPrice price;
  for_bands(program, stage, step, hardware, {0, stage.bands}, [&](const TiledLayer& layer) {
    CostedTiling costed(layer, hardware, step.tiling);
    const auto& [cost, loop_cuts, cuts, pieces, reuse, buffer_bytes] = costed;
    const double cycles = std::max(cost.cycles(pieces, reuse), pieces.compute);
    costed.cost.latency = 0;
    add(price.compute, pieces.compute);
    add(price.stall, cycles - pieces.compute);
    add(price.latency_stall, cycles - std::clamp(cost.cycles(pieces, reuse), pieces.compute, cycles));

    const std::array<double, 3> on_chip = cost.accesses(cuts, pieces);
    Accesses& accesses = price.accesses;
    add(accesses.sram_input_reads, on_chip[kIn]);
    add(accesses.sram_weight_reads, on_chip[kWeights]);
    add(accesses.sram_output_writes, on_chip[kOut]);
    add(accesses.dram_input_reads, pieces.pass[kIn] * reuse.passes[kIn] * layer.streams[kIn].off_chip);
    add(accesses.dram_weight_reads, pieces.pass[kWeights] * reuse.passes[kWeights] * layer.streams[kWeights].off_chip);
    add(accesses.dram_output_writes, pieces.pass[kOut] * (reuse.passes[kOut] - 1 + layer.streams[kOut].off_chip));
  });
  return price;
}

Bytes add_tiled_energy(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware,
                       const EnergyModel& model, Energy& energy) {
  Bytes moved = 0;
  for_bands(program, stage, step, hardware, {0, stage.bands}, [&](const TiledLayer& layer) {
    const CostedTiling costed(layer, hardware, step.tiling);
    const Activity activity = costed.cost.activity(costed.cuts, costed.pieces, costed.reuse);
    model.add(activity, energy);
    for (const double bytes : activity.link_bytes) add(moved, bytes);
  });
  return moved;
}

void walk_tiled_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
                     const Hardware& hardware, const std::function<void(const Work&)>& visit) {
  for_bands(program, stage, step, hardware, {band, band + 1},
            [&](const TiledLayer& layer) { PieceWalk(layer, hardware, step.tiling).run(visit); });
}

}  // namespace ledge
