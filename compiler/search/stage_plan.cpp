#include "compiler/search/stage_plan.hpp"

#include "program/slots.hpp"
#include "program/stages/stage_bands.hpp"

namespace ledge {
namespace {

Bytes share_of_core(Bytes bytes, const Memory& memory, const Hardware& hardware) {
  return round_up(ceil_div(bytes, memory.shared ? 1 : hardware.grid.cores()), memory.alignment_bytes);
}

std::int64_t band_size(const StageSetting& setting, const BandCut& cut, BandAxis axis) {
  return cut.cuts(axis) ? cut.size[slot(axis)] : setting.shape->last()[axis].extent();
}

class StagePlanner {
 public:
  StagePlanner(const StageSetting& setting, const StageChoice& choice, std::vector<Block> taken, KnownLayers& known)
      : setting_(setting),
        shape_(*setting.shape),
        known_(known),
        hardware_(known.hardware()),
        memory_(hardware_.outer_memory_for(Operand::inputs)),
        bands_(cut_stage(shape_, choice.cut, choice.holds)),
        blocks_(std::move(taken)),
        plan_{.choice = choice, .members = std::vector<MemberPlan>(bands_.size())} {}

  StagePlan run(bool finished) {
    place_lasting();
    for (std::size_t i = 0; i < bands_.size() && (plan_.fits || finished); ++i) {
      if (shape_.members[i].rides) continue;
      place_passing(i);
      MappedLayer& mapped = plan_.members[i].mapped;
      plan_.members[i].largest = bands_[i].largest;
      const bool holds = has(plan_.choice.holds, i);
      TiledLayer layer = in_bands(setting_.layers[i], bands_[i].largest, holds ? 0 : 1, true);
      if (holds && reads_held_in_place(hardware_)) layer.supplies[kWeights].buffered = 0;
      mapped = known_.map(known_.entry(layer, *setting_.pins[i]), largest_gap(blocks_, memory_).bytes);
      // The first band loads each tile of them once.
      if (holds) mapped.tiling.hold[kWeights] = true;
      if (holds && !mapped.levels.empty()) mapped.levels.front().tiling = mapped.tiling;
      plan_.fits = plan_.fits && mapped.fits && is_sound(blocks_, memory_);
    }
    for (std::size_t i = 0; i < bands_.size() && (plan_.fits || finished); ++i) add_score(i);
    return std::move(plan_);
  }

 private:
  Bytes band_bytes(std::size_t i) const {
    const StagedLayer& staged = setting_.layers[i];
    return staged.needs_band ? kept_bytes(packed_bytes(bands_[i].held_elements, staged.band_bits), hardware_) : 0;
  }

  void take(Block& block, Bytes offset, Bytes bytes) {
    block = {offset, bytes};
    if (bytes > 0) insert_block(blocks_, block);
  }

  /// Those that live through the whole stage go side by side, at the bottom of the largest gap.
  void place_lasting() {
    Bytes next = largest_gap(blocks_, memory_).offset;
    const auto stack = [&](Block& block, Bytes bytes) {
      if (bytes == 0) return;
      take(block, is_free(blocks_, {next, bytes}) ? next : force_fit(blocks_, memory_, bytes), bytes);
      next = block.end();
    };
    stack(plan_.sums, sums_bytes(setting_, plan_.choice.cut, hardware_));
    const Memory& weights_memory = hardware_.outer_memory_for(Operand::weights);
    Bytes apart = 0;
    for (std::size_t i = 0; i < bands_.size(); ++i) {
      if (!has(plan_.choice.holds, i)) continue;
      const Bytes bytes = held_bytes(setting_, i, plan_.choice.cut, hardware_);
      if (&weights_memory == &memory_) {
        stack(plan_.members[i].weights, bytes);
      } else {
        plan_.members[i].weights = {std::exchange(apart, apart + bytes), bytes};
      }
    }
    for (std::size_t i = 0; i < bands_.size(); ++i) {
      MemberPlan& member = plan_.members[i];
      member.keeps_rows = bands_[i].keeps_rows && setting_.layers[i].needs_band;
      if (!member.keeps_rows) continue;
      if (const std::optional<Bytes>& offset = setting_.pins[i]->kept_offset) {
        take(member.band, *offset, band_bytes(i));
      } else {
        stack(member.band, band_bytes(i));
      }
    }
    plan_.fits = apart <= weights_memory.size_bytes;
  }

  /// The others go to the bottom and the top in turn, so that the free room stays in one piece.
  void place_passing(std::size_t host) {
    for (std::size_t i = 0; i < host; ++i) {
      const MemberPlan& earlier = plan_.members[i];
      if (earlier.band.bytes == 0 || earlier.keeps_rows || has(freed_, i) || shape_.members[i].last_reader >= host)
        continue;
      blocks_.erase(std::ranges::find(blocks_, earlier.band));
      freed_ |= only(i);
    }
    for (std::size_t i = host; i == host || (i < bands_.size() && shape_.members[i].rides); ++i) {
      const Bytes bytes = band_bytes(i);
      if (bytes == 0 || plan_.members[i].keeps_rows) continue;
      const std::optional<Fits> fits = find_fits(blocks_, memory_, bytes);
      const Bytes offset = !fits ? force_fit(blocks_, memory_, bytes) : at_top_ ? fits->highest : fits->lowest;
      take(plan_.members[i].band, setting_.pins[i]->kept_offset.value_or(offset), bytes);
      at_top_ = !at_top_;
    }
  }

  void add_score(std::size_t i) {
    for (const EqualBands& equal : bands_[i].bands) {
      const TiledLayer layer = in_bands(setting_.layers[i], equal.nest, equal.loaded_weights, equal.finishes);
      const Score score = shape_.members[i].rides
                              ? rider_score(layer, hardware_, known_.objective())
                              : score_of(layer, plan_.members[i].mapped, hardware_, known_.objective());
      plan_.score = plan_.score + score * real(equal.count);
    }
  }

  const StageSetting& setting_;
  const StageShape& shape_;
  KnownLayers& known_;
  const Hardware& hardware_;
  const Memory& memory_;
  const std::vector<MemberBands> bands_;
  std::vector<Block> blocks_;
  StagePlan plan_;
  MemberSet freed_ = 0;
  bool at_top_ = false;
};

}  // namespace

Bytes kept_bytes(Bytes bytes, const Hardware& hardware) {
  return share_of_core(bytes, hardware.outer_memory_for(Operand::inputs), hardware);
}

Bytes held_bytes(const StageSetting& setting, std::size_t member, const BandCut& cut, const Hardware& hardware) {
  const std::int64_t groups = setting.shape->members[member][BandAxis::groups].extent();
  const std::int64_t in_band =
      groups == setting.shape->last()[BandAxis::groups].extent() ? band_size(setting, cut, BandAxis::groups) : groups;
  return share_of_core(checked_mul(ceil_div(setting.layers[member].weight_bytes, groups), in_band),
                       hardware.outer_memory_for(Operand::weights), hardware);
}

Bytes sums_bytes(const StageSetting& setting, const BandCut& cut, const Hardware& hardware) {
  if (!cut.cuts(BandAxis::keys)) return 0;
  const std::int64_t elements =
      checked_mul(band_size(setting, cut, BandAxis::groups), band_size(setting, cut, BandAxis::batch),
                  band_size(setting, cut, BandAxis::rows), setting.shape->last().nest.filters + 2);
  return kept_bytes(packed_bytes(elements, hardware.bits.accumulators), hardware);
}

Score rider_score(const TiledLayer& layer, const Hardware& hardware, Objective objective) {
  if (objective != Objective::energy) return {};
  return {score_of(CostedTiling(layer, hardware, Tiling{}), hardware, objective).objective, 0};
}

StagePlan plan_stage(const StageSetting& setting, const StageChoice& choice, std::vector<Block> taken, bool finished,
                     KnownLayers& known) {
  return StagePlanner(setting, choice, std::move(taken), known).run(finished);
}

}  // namespace ledge
