#include "compiler/search/write_step.hpp"

#include "compiler/passes/step_loops.hpp"
#include "compiler/passes/tiled_layer.hpp"

namespace ledge {
namespace {

/// Writes the transfers of `count` equal bands.
class TransferWriter {
 public:
  TransferWriter(StepId id, const TiledLayer& layer, std::int64_t count, const Hardware& hardware, Program& program)
      : id_(id),
        layer_(layer),
        bands_(real(count)),
        hardware_(hardware),
        program_(program),
        costed_(layer, hardware, program.levels_of(program.steps[id])) {}

  void run() {
    for (const Operand operand : kOperands) {
      const double share = layer_.supplies[slot(operand)].off_chip;
      const double passes = operand == Operand::outputs ? 1 : costed_.passes(operand);
      if (share == 0) continue;
      Transfer& transfer =
          program_.transfers.emplace_back(tiles_of(operand, share, passes, layer_.uses[slot(operand)].stored_bits));
      const auto [count, wire_bytes, misses, outer_misses] = costed_.requests[slot(operand)];
      if (count == 0) continue;
      transfer.requests = static_cast<std::int32_t>(program_.requests.size());
      program_.requests.push_back({bands_ * count, bands_ * wire_bytes, bands_ * misses, bands_ * outer_misses});
    }
    const OperandUse& outputs = layer_.uses[slot(Operand::outputs)];
    if (const double again = costed_.passes(Operand::outputs) - 1; again > 0) {
      Transfer sums = tiles_of(Operand::outputs, 1, again, outputs.bits);
      sums.cargo = Cargo::partial_sums;
      sums.exposed_bytes = 0;
      program_.transfers.push_back(sums);
      std::swap(sums.source, sums.destination);
      program_.transfers.push_back(sums);
    }
    if (layer_.supplies[slot(Operand::outputs)].off_chip > 0) return;
    // Finished outputs go to where later layers read them.
    Transfer kept = tiles_of(Operand::outputs, outputs.share, 1, outputs.stored_bits);
    kept.timing = Timing::untimed;
    kept.destination = memory_of(Operand::inputs);
    program_.transfers.push_back(kept);
  }

 private:
  MemoryId memory_of(Operand operand) const { return hardware_.index_of(hardware_.outer_memory_for(operand)); }

  Transfer tiles_of(Operand operand, double share, double passes, std::int64_t bits) const {
    const Footprints& tiles = *costed_.footprints;
    const double bytes = real(bits) / 8;
    const double elements = bands_ * tiles.pass(operand) * passes * share;
    // A bias comes with the weights, but is not counted as any of them.
    const double bias = operand == Operand::weights ? program_.steps[id_].constant_share / share : 0;
    const TileFlow& flow = costed_.pipeline.flows[slot(operand)];
    const bool evenly =
        costed_.traffic && costed_.cost.follows_inner_loops(program_.tiling_of(program_.steps[id_]), operand);
    Transfer transfer{
        .step = id_,
        .timing = Timing::tile,
        .operand = operand,
        .bits = static_cast<std::uint8_t>(bits),
        .every_tile = flow.every_tile,
        .blocks_array = flow.blocks_array,
        .evenly = evenly,
        .bytes = checked_round(elements * bytes),
        .parts =
            checked_round(bands_ * (evenly ? flow.parts : costed_.counts.once.flows[slot(operand)].parts * passes)),
        .row_bytes = checked_round(whole(row_elements(tiles, operand, hardware_.dma.rows) * bytes)),
        .elements = checked_round(elements * (1 - bias)),
        .exposed_bytes = checked_round(whole(evenly ? flow.exposed_bytes : tiles.exposed(operand) * share * bytes)),
        .share = share};
    (operand == Operand::outputs ? transfer.source : transfer.destination) = memory_of(operand);
    return transfer;
  }

  StepId id_;
  const TiledLayer& layer_;
  double bands_;
  const Hardware& hardware_;
  Program& program_;
  const CostedTiling costed_;
};

/// By step of a stage that has several bands, with equal neighbours merged.
std::vector<std::vector<Band>> bands_by_step(const Program& program, const Stage& stage) {
  std::vector<std::vector<Band>> all(stage.steps.count);
  std::vector<Interval> rows;
  for (std::int64_t band = 0; band < stage.bands; ++band) {
    band_rows(program, stage, band, rows);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Step& step = program.steps[stage.steps.first + i];
      const Nest nest = with_rows(tiled_nest(program, step), rows[i], program.tiling_of(step).halo[0]);
      if (all[i].empty() || all[i].back().nest != nest) all[i].push_back({.count = 0, .nest = nest});
      ++all[i].back().count;
    }
  }
  return all;
}

}  // namespace

void write_steps(const Stage& stage, const Hardware& hardware, Program& program) {
  const auto banded = stage.bands > 1 ? bands_by_step(program, stage) : std::vector<std::vector<Band>>();
  for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
    Step& step = program.steps[id];
    if (!is_tiled(program, step)) continue;
    TiledLayer layer = tiled_layer(program, step, hardware);
    layer.array = step.array;
    step.uses = layer.uses;
    const Band whole_layer{.nest = layer.nest};
    const std::span<const Band> bands =
        banded.empty() ? std::span(&whole_layer, 1) : std::span(banded[id - stage.steps.first]);
    step.bands = {static_cast<std::int32_t>(program.bands.size()), static_cast<std::int32_t>(bands.size())};
    for (Band band : bands) {
      layer.nest = band.nest;
      band.transfers.first = static_cast<std::int32_t>(program.transfers.size());
      if (band.nest.rows > 0) TransferWriter(id, layer, band.count, hardware, program).run();
      band.transfers.count = static_cast<std::int32_t>(program.transfers.size()) - band.transfers.first;
      program.bands.push_back(band);
    }
  }
}

}  // namespace ledge
