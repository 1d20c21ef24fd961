#include "compiler/search/write_step.hpp"

#include "program/stages/stage_bands.hpp"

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

  /// `stored` is the part of the outputs' supply that leaves. With `copies_band`, the results also stay.
  void run(double stored, bool copies_band) {
    for (const Operand operand : {Operand::inputs, Operand::weights})
      add_tiles(operand, layer_.supplies[slot(operand)].off_chip, costed_.passes(operand));
    add_tiles(Operand::outputs, stored, 1);
    if (const double side = layer_.supplies[slot(Operand::outputs)].off_chip - stored; side > 0) {
      Transfer& load = *add_tiles(Operand::outputs, side, 1);
      load.cargo = Cargo::side_inputs;
      std::swap(load.source, load.destination);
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
    if (stored > 0 && !copies_band) return;
    // Finished outputs go to where later layers read them.
    Transfer kept = tiles_of(Operand::outputs, outputs.share, 1, outputs.stored_bits);
    kept.timing = Timing::untimed;
    kept.destination = memory_of(Operand::inputs);
    program_.transfers.push_back(kept);
  }

 private:
  MemoryId memory_of(Operand operand) const { return hardware_.index_of(hardware_.outer_memory_for(operand)); }

  /// Null for a share of 0.
  Transfer* add_tiles(Operand operand, double share, double passes) {
    if (share == 0) return nullptr;
    Transfer& transfer =
        program_.transfers.emplace_back(tiles_of(operand, share, passes, layer_.uses[slot(operand)].stored_bits));
    const auto [count, wire_bytes, misses, outer_misses] = costed_.requests[slot(operand)];
    if (count == 0) return &transfer;
    const double times = bands_ * (share / layer_.supplies[slot(operand)].off_chip);
    transfer.requests = static_cast<std::int32_t>(program_.requests.size());
    program_.requests.push_back({times * count, times * wire_bytes, times * misses, times * outer_misses});
    return &transfer;
  }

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

void write_bands(StepId id, const StagedLayer& staged, std::span<const EqualBands> bands, bool boxed,
                 const Hardware& hardware, Program& program) {
  Step& step = program.steps[id];
  if (step.rides) step.array = staged.layer.array;
  step.uses = staged.layer.uses;
  step.bands = {static_cast<std::int32_t>(program.bands.size()), static_cast<std::int32_t>(bands.size())};
  for (const EqualBands& equal : bands) {
    Band band{equal.count, equal.nest, {static_cast<std::int32_t>(program.transfers.size())}};
    if (!step.rides) {
      TiledLayer layer = in_bands(staged, equal.nest, equal.loaded_weights, equal.finishes);
      layer.array = step.array;
      TransferWriter(id, layer, equal.count, hardware, program)
          .run(equal.finishes ? staged.stored_share : 0, staged.copies_band);
    }
    band.transfers.count = static_cast<std::int32_t>(program.transfers.size()) - band.transfers.first;
    if (boxed) {
      band.box = static_cast<std::int32_t>(program.boxes.size());
      program.boxes.push_back(equal.box);
    }
    program.bands.push_back(band);
  }
}

}  // namespace

void write_steps(const Stage& stage, const StageShape& shape, std::span<const StagedLayer> layers,
                 const Hardware& hardware, Program& program) {
  MemberSet holds = 0;
  for (std::size_t i = 0; i < layers.size(); ++i)
    holds |= program.steps[stage.steps.first + shape.members[i].offset].holds_weights ? only(i) : 0;
  const bool banded = stage.cut >= 0;
  const auto bands = banded ? cut_stage(shape, program.cut_of(stage), holds) : std::vector<MemberBands>();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const EqualBands whole_layer{layers[i].layer.nest};
    write_bands(stage.steps.first + shape.members[i].offset, layers[i],
                banded ? std::span(bands[i].bands) : std::span(&whole_layer, 1), banded, hardware, program);
  }
}

}  // namespace ledge
