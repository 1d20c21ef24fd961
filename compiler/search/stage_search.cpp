#include "compiler/search/stage_search.hpp"

#include <cmath>
#include <deque>

#include "program/stages/stage_bands.hpp"

namespace ledge {
namespace {

constexpr Effort kPinned{
    .sizes = 64, .finely = true, .plans = 24, .least_gain = kThorough.least_gain, .slack = kThorough.slack};

/// Objectives within this share of each other count as equal.
double slack_of(const Effort& effort, Objective objective) { return std::min(tolerance_of(objective), effort.slack); }

/// Works out the choices that promise to beat `rival` and the best so far.
template <typename PlanAt>
std::pair<const StagePlan*, Score> choose(std::span<const EstimatedChoice> choices, const Effort& effort, Score rival,
                                          Objective objective, const PlanAt& plan_at) {
  const StagePlan* best = nullptr;
  std::size_t most = effort.plans;
  double behind = 1;  // How far the best so far is behind the leader.
  for (std::size_t i = 0; i < choices.size() && most > 0; ++i) {
    if (!is_promising(choices[i].estimate, rival, effort, objective)) continue;
    const StagePlan& plan = plan_at(i);
    if (!plan.fits) continue;
    --most;
    const double limit = 1 + slack_of(effort, objective);
    const double least = std::min(rival.objective, plan.score.objective);
    const bool has_to_go = rival.objective * behind > least * limit;
    const bool wins_tie =
        plan.score.objective <= least * limit &&
        std::pair{plan.score.tie_break, plan.score.objective} < std::pair{rival.tie_break, rival.objective};
    if (has_to_go || wins_tie) {
      best = &plan;
      rival.tie_break = plan.score.tie_break;
    }
    rival.objective = least;
    if (best != nullptr && least > 0) behind = best->score.objective / least;
  }
  return {best, rival};
}

void complete_floors(StageSearch::Setting& setting, KnownLayers& known) {
  if (!setting.floors.empty()) return;
  for (KnownLayers::Entry* entry : setting.entries)
    setting.floors.push_back(entry == nullptr ? nullptr : &known.floor(*entry));
}

bool pins_addresses(const LayerMapping* layer) {
  return layer->kept_offset ||
         std::ranges::any_of(layer->offsets, [](const auto& offset) { return offset.has_value(); });
}

/// Tiles and addresses are given for one size of band and one set of buffers, so the search then adds nothing to them.
BandFreedom freedom_under(const StageMapping& mapping, const StageSetting& setting) {
  const bool addressed = std::ranges::any_of(setting.pins, pins_addresses);
  const bool fixed = addressed || std::ranges::any_of(setting.pins, [](const LayerMapping* layer) {
                       return std::ranges::max(layer->tile) > 0 || layer->halo != kNothingPinned.halo;
                     });
  BandFreedom freedom{.keeps_halos = mapping.keeps_halos};
  const ByBandAxis<std::int64_t> given = mapping.band_sizes();
  for (const BandAxis axis : kBandAxes) {
    const bool whole = axis == BandAxis::columns ? fixed || mapping.band_rows > 0 : fixed && axis != BandAxis::rows;
    if (given[slot(axis)] > 0 || whole) freedom.size[slot(axis)] = given[slot(axis)];
  }
  if (fixed && !freedom.keeps_halos) freedom.keeps_halos = false;
  for (std::size_t i = 0; i < setting.pins.size(); ++i) {
    const LayerMapping& layer = *setting.pins[i];
    std::optional<bool> holds = layer.holds_across_bands;
    if (!holds && (addressed || layer.hold)) holds = !addressed && (*layer.hold)[slot(Operand::weights)];
    if (holds == true) freedom.must_hold |= only(i);
    if (holds == false) freedom.may_hold &= ~only(i);
  }
  return freedom;
}

}  // namespace

bool is_promising(Score least, Score rival, const Effort& effort, Objective objective) {
  constexpr double kFarBetter = 0.8;
  return least.objective * (1 + effort.least_gain) < rival.objective ||
         (least.objective <= rival.objective * (1 + slack_of(effort, objective)) &&
          least.tie_break < kFarBetter * rival.tie_break);
}

StageSearch::StageSearch(const StagePlace& place) : shape_(place.program, place.lives, place.steps) {
  const Program& program = place.program;
  const std::int32_t base = program.steps[place.steps.first].inputs.first;
  for (const Member& member : shape_.members) {
    const Step& step = program.steps[place.steps.first + member.offset];
    for (std::int32_t operand = step.inputs.first; operand < step.inputs.end(); ++operand) {
      const Activation& source = program.activations[place.lives.root[program.operands[operand]]];
      if (source.producer < place.steps.first) ports_.push_back({operand - base, false});
    }
    for (std::int32_t operand = step.outputs.first; member.escapes && operand < step.outputs.end(); ++operand)
      ports_.push_back({operand - base, true});
  }
}

ActivationId StageSearch::activation_at(const StagePlace& place, const Port& port) {
  return place.program.operands[place.program.steps[place.steps.first].inputs.first + port.operand];
}

StageSearch::Setting& StageSearch::setting(const StagePlace& place, const std::vector<std::uint8_t>& kept,
                                           KnownLayers& known) {
  for (const std::unique_ptr<Setting>& setting : settings_) {
    if (setting->kept == kept) return *setting;
  }
  Program& program = place.program;
  const auto reside = [&](ActivationId id, Residence residence) {
    if (!program.activations[place.lives.root[id]].state) program.activations[id].residence = residence;
  };
  Setting& made = *settings_.emplace_back(std::make_unique<Setting>());
  made.shape = &shape_;
  made.kept = kept;
  for (const Member& member : shape_.members) {
    reside(program.outputs_of(program.steps[place.steps.first + member.offset])[0], Residence::banded);
    made.pins.push_back(&place.pins.of(place.steps.first + member.offset));
  }
  for (std::size_t i = 0; i < ports_.size(); ++i)
    reside(activation_at(place, ports_[i]), kept[i] != 0 ? Residence::on_chip : Residence::off_chip);
  made.layers = staged_layers(program, place.lives, place.steps, shape_, known.hardware());
  for (std::size_t i = 0; i < made.layers.size(); ++i) {
    const TiledLayer& layer = made.layers[i].layer;
    made.entries.push_back(shape_.members[i].rides ? nullptr : &known.entry(layer, *made.pins[i]));
    if (made.entries.back() == nullptr) {
      made.riders = made.riders + rider_score(layer, known.hardware(), known.objective());
    } else {
      made.floor = made.floor + known.map(*made.entries.back(), KnownLayers::kEndlessRoom).score;
    }
  }
  made.floor = (made.floor + made.riders) * least_visible(shape_);
  return made;
}

StageSearch::Setting::Listed& StageSearch::listed(Setting& setting, Bytes room, const Effort& effort,
                                                  KnownLayers& known) {
  const auto [entry, is_new] = setting.by_room.try_emplace({room, &effort});
  Setting::Listed& found = entry->second;
  if (!is_new) return found;
  complete_floors(setting, known);
  found.choices = choices_.list(setting, setting.floors, {}, effort, room, known);
  // Some may turn out not to fit.
  found.choices.resize(std::min(found.choices.size(), 2 * effort.plans + 2));
  found.choices.shrink_to_fit();
  found.plans.resize(found.choices.size());
  return found;
}

Score StageSearch::estimate(Setting& setting, Bytes room, const Effort& effort, KnownLayers& known) {
  Score least{HUGE_VAL, HUGE_VAL};
  for (const auto& [choice, estimate] : listed(setting, room, effort, known).choices)
    least = {std::min(least.objective, estimate.objective), std::min(least.tie_break, estimate.tie_break)};
  return least;
}

std::pair<const StagePlan*, Score> StageSearch::best(Setting& setting, Bytes room, const Effort& effort, Score rival,
                                                     KnownLayers& known) {
  Setting::Listed& all = listed(setting, room, effort, known);
  const auto plan_at = [&](std::size_t i) -> const StagePlan& {
    const Block beyond{room, KnownLayers::kEndlessRoom, kOutOfReach};
    if (!all.plans[i])
      all.plans[i] = std::make_unique<StagePlan>(plan_stage(setting, all.choices[i].choice, {beyond}, false, known));
    return *all.plans[i];
  };
  return choose(all.choices, effort, rival, known.objective(), plan_at);
}

StagePlan StageSearch::pinned(Setting& setting, const StageMapping& mapping, const std::vector<Block>& taken,
                              KnownLayers& known) {
  complete_floors(setting, known);
  BandFreedom freedom = freedom_under(mapping, setting);
  Bytes room = 0;
  for_each_gap(taken, known.hardware().outer_memory_for(Operand::inputs), [&](const Block& gap) { room += gap.bytes; });
  MemberSet insisted = 0;
  for (std::size_t i = 0; i < setting.pins.size(); ++i) {
    if (setting.pins[i]->holds_across_bands == true && setting.layers[i].weight_bytes > 0) insisted |= only(i);
  }
  // `hold` reaches across the bands only where there is room for that.
  for (const MemberSet must : {freedom.must_hold, insisted}) {
    freedom.must_hold = must;
    const std::vector<EstimatedChoice> choices = choices_.list(setting, setting.floors, freedom, kPinned, room, known);
    std::deque<StagePlan> plans;
    const auto plan_at = [&](std::size_t i) -> const StagePlan& {
      return plans.emplace_back(plan_stage(setting, choices[i].choice, taken, false, known));
    };
    const StagePlan* const best = choose(choices, kPinned, {HUGE_VAL, HUGE_VAL}, known.objective(), plan_at).first;
    if (best != nullptr) return *best;
  }
  return plan_stage(setting, {choices_.smallest(freedom).cut, insisted}, taken, true, known);
}

}  // namespace ledge
