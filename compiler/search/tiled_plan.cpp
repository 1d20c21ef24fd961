// A tensor that stays on chip saves traffic and takes room from the tiles of every step that it outlives. The plan is
// a shortest path through the steps, whose states are the layouts of the kept tensors, and whose edges are stages.
#include "compiler/search/tiled_plan.hpp"

#include <bit>
#include <cmath>
#include <deque>
#include <numeric>

#include "compiler/passes/riders.hpp"
#include "compiler/search/adopt_plan.hpp"
#include "compiler/search/known_stages.hpp"
#include "compiler/search/layouts.hpp"
#include "configs/hierarchy.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostLayouts = 48;  ///< Carried from one step to the next.
/// A program of up to this many steps is searched thoroughly: with every stage, and every size of band.
constexpr std::size_t kShortProgram = 12;
/// The layouts from which a fused stage may start, in a longer program and in a short one.
constexpr std::array<std::size_t, 2> kMostStarts{2, 8};
/// The tensors that a stage of the search may leave for later ones.
constexpr std::size_t kMostEscapes = 3;
/// A stage stops growing backwards when so many steps in a row have not made it promising.
constexpr int kMostIdleSteps = 3;
/// What it may be worth that more tensors are on chip after a stage, as a share of its score.
constexpr double kWorthOfKeeping = 0.05;
/// A plan within this share of the ideal ends the search.
constexpr double kNearIdeal = 0.001;
/// Stages are chosen again while their estimates fall short by more than these shares, which grow each time.
constexpr Score kCloseEstimate{0.02, 0.4};
/// They are chosen only once if even their estimates beat the unfused plan by less than these factors.
constexpr Score kLittleToGain{1.1, 1.5};
constexpr std::uint64_t kRoomsPerOctave = 8;

/// Whether bands of the step compute no more than their share of it.
bool can_run_in_bands(const Program& program, const Step& step) {
  if (step.kind == StepKind::view) return step.inputs.count > 0;
  if (!is_tiled(program, step) || is_recurrent(step.op) || traits_of(step.op).has(OpTraits::kSpansMap)) return false;
  return !program.activations[program.outputs_of(step)[0]].state;
}

/// Whether its first product or step feeds a later one, and its last is fed by an earlier one. If not, a shorter stage
/// saves as much.
bool is_joined(const StageShape& shape) {
  const std::size_t last = shape.host_of(shape.members.size() - 1);
  bool feeds = false;
  bool is_fed = false;
  for (std::size_t i = 0; i < shape.members.size(); ++i) {
    const Member& member = shape.members[i];
    feeds = feeds || (shape.host_of(i) == 0 && shape.host_of(member.last_reader.value_or(0)) > 0);
    is_fed = is_fed || (i >= last && (member.producers & (only(last) - 1)) != 0);
  }
  return feeds && is_fed;
}

class Planner {
 public:
  Planner(const Job& job, const Pins& pins, const TensorLives& lives, bool fuses, KnownStages& known, Program& program)
      : job_(job),
        pins_(pins),
        lives_(lives),
        memory_(job.hardware.outer_memory_for(Operand::inputs)),
        known_(known),
        program_(program),
        fuses_(fuses),
        thorough_(program.steps.size() <= kShortProgram),
        classes_(known.classify(program, lives, pins)),
        layouts_(job, pins, lives, program) {
    find_units();
  }

  std::optional<Score> run(IfNothingFits otherwise) {
    // Where there is room to spare, keeping all that fits is as good as any plan.
    stays_.assign(program_.steps.size(), Stay::if_it_fits);
    Path best = unfused_path(1);
    if (!is_ideal(best.cost)) {
      open_choices();
      best = fuses_ ? fused_path() : unfused_path(kMostLayouts);
    }
    const bool fits = best.cost.misfits == 0;
    if (!fits && otherwise == IfNothingFits::give_up) return std::nullopt;
    std::vector<PlannedStage> stages;
    for (std::int32_t at = best.last_stage; at >= 0; at = taken_[at].earlier) stages.push_back(taken_[at].stage);
    std::ranges::reverse(stages);
    adopt_plan(job_, pins_, lives_, stages, layouts_.blocks_of(best), program_);
    return fits ? std::optional(best.cost.score) : std::nullopt;
  }

 private:
  /// The fused stages that a shortest path may take.
  enum class Stages : std::uint8_t {
    none,
    all,
    estimated,    ///< All, but only the shortlisted ones are worked out. The others count with their estimates.
    shortlisted,  ///< Those that lay on such a path.
  };
  /// What runs as one whatever the search decides: a step with its riders, or a mapping's stage.
  struct Unit {
    Range steps;
    StageSearch* search = nullptr;  ///< Null if it has nothing to tile.
    const StageMapping* mapping = nullptr;
    // Over all repeats.
    Score ideal;    ///< With its tensors on chip and the memory to itself.
    Score unfused;  ///< On the latest path without fused stages.
  };
  /// A fused stage, from one unit to another.
  struct Candidate {
    std::size_t first = 0;
    std::size_t last = 0;
    StageSearch* search = nullptr;
    StageSearch::Setting* setting = nullptr;
    Bytes room = 0;

    bool operator==(const Candidate&) const = default;
  };
  /// A stage on a path, and the one before it.
  struct Taken {
    PlannedStage stage;
    std::int32_t earlier = -1;
    std::optional<Candidate> fused;
    Score score;
  };
  /// A fused stage that may shorten the path to where it ends.
  struct Trial {
    Candidate stage;
    Path path;  ///< With its outputs placed, and the cost of the steps before it.
    Score estimate;
    double total = 0;  ///< The path's objective after it, by that estimate.
  };

  StagePlace place_of(Range steps) const { return {program_, lives_, pins_, steps}; }
  Range steps_of(const Candidate& stage) const {
    const StepId first = units_[stage.first].steps.first;
    return {first, units_[stage.last].steps.end() - first};
  }
  double repeats_of(Range steps) const { return program_.steps[steps.first].repeats; }

  void find_units() {
    auto pinned = pins_.stages.begin();
    const auto all = static_cast<StepId>(program_.steps.size());
    for (StepId id = 0; id < all; id = units_.back().steps.end()) {
      Unit& unit = units_.emplace_back(Unit{{id, 1}});
      if (pinned != pins_.stages.end() && pinned->steps.first == id) {
        unit = {pinned->steps, nullptr, pinned->mapping};
        ++pinned;
      }
      while (unit.steps.end() < all && program_.steps[unit.steps.end()].rides) ++unit.steps.count;
      if (!is_tiled(program_, program_.steps[id])) continue;
      KnownStages::Run* run = &known_.no_steps();
      for (StepId step = unit.steps.end(); step-- > id;) run = &known_.extend(*run, classes_[step]);
      unit.search = &KnownStages::search(*run, place_of(unit.steps));
    }
  }

  template <typename Keeps>
  StageSearch::Setting& setting_if(StageSearch& search, Range steps, const Keeps& keeps) {
    const StagePlace place = place_of(steps);
    kept_.clear();
    for (const StageSearch::Port& port : search.ports())
      kept_.push_back(keeps(lives_.root[StageSearch::activation_at(place, port)]) ? 1 : 0);
    return search.setting(place, kept_, known_.layers());
  }

  StageSearch::Setting& setting_on(const Path& path, StageSearch& search, Range steps) {
    return setting_if(search, steps, [&](ActivationId root) { return path.keeps(root); });
  }

  bool may_keep(ActivationId root) const {
    const StepId producer = program_.activations[root].producer;
    return producer >= 0 && layouts_.may_keep(producer);
  }

  /// Works out each unit's ideal, and returns whether `cost` comes close to their sum.
  bool is_ideal(const PathCost& cost) {
    Score ideal;
    bool is_known = true;
    for (auto& [steps, search, mapping, own, unfused] : units_) {
      if (search == nullptr) continue;
      if (mapping != nullptr || (fuses_ && is_masked(program_.steps[steps.first]))) {
        is_known = false;
        continue;
      }
      StageSearch::Setting& setting = setting_if(*search, steps, [&](ActivationId root) { return may_keep(root); });
      const Score score = known_.layers().map(*setting.entries[0], memory_.size_bytes).score + setting.riders;
      own = score * repeats_of(steps);
      ideal = ideal + own;
    }
    return is_known && cost.misfits == 0 && is_near(cost.score, ideal);
  }

  static bool is_near(Score score, Score ideal) {
    const Score limit = ideal * (1 + kNearIdeal);
    return score.objective <= limit.objective && score.tie_break <= limit.tie_break;
  }

  /// Lets the search spill the tensors that are alive together with one of a step that fell short of its ideal. To
  /// spill any other would make room for nothing.
  void open_choices() {
    const auto all = static_cast<StepId>(program_.steps.size());
    std::vector<StepId> until(all, -1);  // By step: the end of the longest such life that starts there.
    for (const auto& [steps, search, mapping, ideal, unfused] : units_) {
      if (search == nullptr || (!thorough_ && !job_.options.mapping && is_near(unfused, ideal))) continue;
      until[steps.first] = std::max(until[steps.first], steps.end() - 1);
      for (const StageSearch::Port& port : search->ports()) {
        const ActivationId root = lives_.root[StageSearch::activation_at(place_of(steps), port)];
        const StepId producer = program_.activations[root].producer;
        if (may_keep(root)) until[producer] = std::max(until[producer], lives_.death[root]);
      }
    }
    std::inclusive_scan(until.begin(), until.end(), until.begin(), std::ranges::max);
    for (StepId id = 0; id < all; ++id) {
      if (layouts_.may_keep(id) && until[lives_.death[program_.outputs_of(program_.steps[id])[0]]] >= id)
        stays_[id] = Stay::maybe;
    }
  }

  static bool is_masked(const Step& step) {
    const std::int64_t keys = std::max(step.nest.filters, step.nest.channels);
    return step.mask.tokens > 1 || (step.mask.window > 0 && step.mask.window < keys);
  }

  /// Also tells each unit what it costs there.
  Path unfused_path(std::size_t most_layouts) {
    Path path = shortest_path(most_layouts, Stages::none);
    auto unit = units_.rbegin();
    for (std::int32_t at = path.last_stage; at >= 0; at = taken_[at].earlier) {
      const Range steps = taken_[at].stage.steps;
      while (unit->steps.first != steps.first) ++unit;
      unit->unfused = taken_[at].score * repeats_of(steps);
    }
    return path;
  }

  /// Estimates are cheap, and the mapper is dear. In a long program it tiles only the stages that the estimates choose.
  Path fused_path() {
    if (thorough_) return shortest_path(kMostLayouts, Stages::all);
    Path unfused = unfused_path(kMostLayouts);
    for (Score share = kCloseEstimate;; share = share * 1.5) {
      const Path hoped = shortest_path(kMostLayouts, Stages::estimated);
      const auto [objective, tie_break] = hoped.cost.score;
      const Score excess = shortlist(hoped);
      const auto [most_objective, most_tie_break] = unfused.cost.score;
      if (most_objective < kLittleToGain.objective * objective && most_tie_break < kLittleToGain.tie_break * tie_break)
        break;
      if (excess.objective <= share.objective * objective && excess.tie_break <= share.tie_break * tie_break) break;
    }
    if (shortlist_.empty()) return unfused;
    const Path fused = shortest_path(kMostLayouts, Stages::shortlisted);
    return fused.cost <= unfused.cost ? fused : unfused;
  }

  /// Works out the stages that the path took on their estimates, and returns how much more their steps cost, fused or
  /// not.
  Score shortlist(const Path& path) {
    Score excess;
    for (std::int32_t at = path.last_stage; at >= 0; at = taken_[at].earlier) {
      const auto& [stage, earlier, fused, estimate] = taken_[at];
      if (!fused || std::ranges::count(shortlist_, *fused) > 0) continue;
      shortlist_.push_back(*fused);
      if (stage.plan != nullptr) continue;
      Score unfused;
      for (std::size_t unit = fused->first; unit <= fused->last; ++unit) unfused = unfused + units_[unit].unfused;
      const double repeats = repeats_of(stage.steps);
      const Score exact = work_out(*fused, {HUGE_VAL, HUGE_VAL}).second * repeats;
      const Score taken = exact.objective <= unfused.objective * (1 + effort_.slack) ? exact : unfused;
      excess = excess + Score{std::max(taken.objective - estimate.objective * repeats, 0.0),
                              std::max(taken.tie_break - estimate.tie_break * repeats, 0.0)};
    }
    return excess;
  }

  bool is_shortlisted(const StageSearch::Setting* setting) const {
    return std::ranges::find(shortlist_, setting, &Candidate::setting) != shortlist_.end();
  }

  std::pair<const StagePlan*, Score> work_out(const Candidate& stage, Score rival) {
    return stage.search->best(*stage.setting, stage.room, effort_, rival, known_.layers());
  }

  Path shortest_path(std::size_t most_layouts, Stages stages) {
    const bool fuses = stages != Stages::none;
    stages_ = stages;
    std::vector<Path> paths(1);
    paths[0].room = largest_gap({}, memory_).bytes;
    starts_.assign(fuses ? units_.size() : 0, {});
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      if (fuses && units_[unit].search != nullptr) remember_starts(paths, starts_[unit]);
      run_unit(units_[unit], paths);
      layouts_.keep_survivors(units_[unit].steps.end(), most_layouts, paths);
      if (fuses && add_fused(unit, paths)) layouts_.keep_survivors(units_[unit].steps.end(), most_layouts, paths);
    }
    return paths.front();
  }

  /// The cheapest few, and the emptiest.
  void remember_starts(std::span<const Path> paths, std::vector<Path>& starts) const {
    const std::size_t count = std::min(paths.size(), kMostStarts[thorough_ ? 1 : 0]);
    starts.assign(paths.begin(), paths.begin() + static_cast<std::ptrdiff_t>(count));
    const auto emptiest = std::ranges::max_element(paths, {}, &Path::room);
    if (emptiest >= paths.begin() + static_cast<std::ptrdiff_t>(count)) starts.back() = *emptiest;
  }

  void take(const PlannedStage& stage, Score score, bool fits, Path& path) {
    taken_.push_back({stage, path.last_stage, std::nullopt, score});
    path.last_stage = static_cast<std::int32_t>(taken_.size()) - 1;
    path.cost.score = path.cost.score + score * repeats_of(stage.steps);
    if (!fits || !is_sound(path.blocks, memory_)) ++path.cost.misfits;
  }

  void run_unit(const Unit& unit, std::vector<Path>& paths) {
    if (unit.search == nullptr) return;
    for (const bool addressed : {true, false}) {
      for (const Member& member : unit.search->shape().members) {
        const StepId id = unit.steps.first + member.offset;
        if (member.escapes && pins_.of(id).kept_offset.has_value() == addressed) layouts_.branch(id, stays_[id], paths);
      }
    }
    for (Path& path : paths) {
      StageSearch::Setting& setting = setting_on(path, *unit.search, unit.steps);
      if (unit.mapping == nullptr) {
        const MappedLayer& mapped = known_.layers().map(*setting.entries[0], path.room);
        take({unit.steps, &setting, &mapped}, mapped.score + setting.riders, mapped.fits, path);
        continue;
      }
      const StagePlan& plan =
          pinned_plans_.emplace_back(unit.search->pinned(setting, *unit.mapping, path.blocks, known_.layers()));
      take({unit.steps, &setting, nullptr, &plan}, plan.score, plan.fits, path);
    }
  }

  bool can_join(const Unit& unit, const Step& last) const {
    const Step& step = program_.steps[unit.steps.first];
    return &pins_.of(unit.steps.first) == &kNothingPinned && step.subgraph == last.subgraph &&
           step.repeats == last.repeats && can_run_in_bands(program_, step);
  }

  /// What a stage after `start` has to beat: the rival that keeps just what `keeps` says, `kept` tensors in all, or one
  /// that keeps less and is cheaper by more than that can be worth.
  template <typename Keeps>
  Score score_to_beat(const Path& start, const Keeps& keeps, std::size_t kept, Range steps, Score floor,
                      std::span<const Path> rivals) const {
    Score least{HUGE_VAL, HUGE_VAL};
    for (const Path& rival : rivals) {
      // A stage that counts as equal must not come out behind by a rounding error.
      const Score lead = (rival.cost.score + start.cost.score * -1) * ((1 - 1e-9) / repeats_of(steps));
      if (rival.cost.misfits > start.cost.misfits || lead >= least || rival.blocks.size() > kept) continue;
      if (!std::ranges::all_of(rival.blocks, keeps, &Block::activation)) continue;
      if (rival.blocks.size() == kept) least = lead;
      if (rival.blocks.size() < kept && !thorough_)
        least = std::min(least, Score{lead.objective + kWorthOfKeeping * floor.objective, 0});
    }
    return least;
  }

  std::size_t kept_after(const Path& path, Range steps) const {
    return std::ranges::count_if(path.blocks,
                                 [&](const Block& block) { return lives_.death[block.activation] >= steps.end(); });
  }

  /// Rounded down in a long program, so that like layouts share one search.
  Bytes room_for_stage(const Path& path) const {
    const auto step = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(path.room)) / kRoomsPerOctave);
    return thorough_ || step < memory_.alignment_bytes ? path.room : path.room - path.room % step;
  }

  /// Adds those ways to run the stage that may beat the `rivals`, and returns whether there are any.
  bool add_trials(Candidate candidate, std::span<const Path> rivals) {
    StageSearch& search = *candidate.search;
    const Range steps = steps_of(candidate);
    std::vector<StepId> outputs;
    for (const Member& member : search.shape().members) {
      if (member.escapes && layouts_.may_keep(steps.first + member.offset))
        outputs.push_back(steps.first + member.offset);
    }
    if (outputs.size() > kMostEscapes) return false;
    const std::size_t before = trials_.size();
    for (const Path& start : starts_[candidate.first]) {
      if (start.cost.misfits > rivals.front().cost.misfits) continue;
      const std::size_t lasting = kept_after(start, steps);
      for (unsigned stays = 0; stays < 1U << outputs.size(); ++stays) {
        const auto stays_at = [&](std::size_t i) { return (stays >> i & 1U) != 0; };
        Bytes bytes = 0;
        for (std::size_t i = 0; i < outputs.size(); ++i) bytes += stays_at(i) ? layouts_.bytes_of(outputs[i]) : 0;
        if (bytes >= start.room && stays != 0) continue;
        const auto keeps = [&](ActivationId root) {
          const auto output = std::ranges::find(outputs, program_.activations[root].producer);
          return output == outputs.end() ? start.keeps(root) : stays_at(output - outputs.begin());
        };
        StageSearch::Setting& setting = setting_if(search, steps, keeps);
        if (stages_ == Stages::shortlisted && !is_shortlisted(&setting)) continue;
        const Score rival = score_to_beat(start, keeps, lasting + std::popcount(stays), steps, setting.floor, rivals);
        if (!thorough_ && !is_promising(setting.floor, rival, effort_, job_.options.objective)) continue;
        std::vector<Path> placed{start};
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          if (stays_at(i)) layouts_.branch(outputs[i], Stay::always, placed);
        }
        for (Path& path : placed) {
          candidate.setting = &setting;
          candidate.room = room_for_stage(path);
          const Score estimate = search.estimate(setting, candidate.room, effort_, known_.layers());
          if (!is_promising(estimate, rival, effort_, job_.options.objective)) continue;
          const double total = path.cost.score.objective + estimate.objective * repeats_of(steps);
          trials_.push_back({candidate, std::move(path), estimate, total});
        }
      }
    }
    return trials_.size() > before;
  }

  /// Adds the trials of the stages that end with this unit, from short ones to long ones.
  void grow_stages(std::size_t last, std::span<const Path> rivals) {
    const StepId end = units_[last].steps.end();
    const Step& last_step = program_.steps[units_[last].steps.first];
    KnownStages::Run* run = &known_.no_steps();
    std::size_t members = 0;
    Score ideal;
    Score unfused;
    int idle = 0;
    for (std::size_t first = last + 1; first-- > 0 && (thorough_ || idle < kMostIdleSteps);) {
      const Unit& unit = units_[first];
      const Range steps{unit.steps.first, end - unit.steps.first};
      members += unit.search == nullptr ? 0 : unit.steps.count;
      ideal = ideal + unit.ideal;
      unfused = unfused + unit.unfused;
      if (!can_join(unit, last_step) || members > kMostMembers || steps.count >= KnownStages::kFarthest) break;
      for (StepId step = unit.steps.end(); step-- > steps.first;) run = &known_.extend(*run, classes_[step]);
      if (first == last || unit.search == nullptr) continue;
      // Steps that have their tensors on chip anyway gain nothing from a stage.
      if (!thorough_ && !is_promising(ideal, unfused, effort_, job_.options.objective)) {
        ++idle;
        continue;
      }
      StageSearch& search = KnownStages::search(*run, place_of(steps));
      const StageShape& shape = search.shape();
      // A step without a window may yet take the shape of its loops from one before it.
      if (!shape.faults.empty() && has_own_nest(program_.steps[steps.first])) break;
      const bool hangs_together = shape.faults.empty() && is_joined(shape);
      if (hangs_together && add_trials({first, last, &search}, rivals)) {
        idle = 0;
      } else if (hangs_together || !shape.faults.empty()) {
        ++idle;
      }
    }
  }

  /// Adds the paths whose last stage is a fused one that ends with this unit. Returns whether there are any.
  bool add_fused(std::size_t last, std::vector<Path>& paths) {
    if (units_[last].search == nullptr) return false;
    trials_.clear();
    if (stages_ == Stages::shortlisted) {
      for (const Candidate& candidate : shortlist_) {
        if (candidate.last == last) add_trials(candidate, paths);
      }
    } else {
      grow_stages(last, paths);
    }
    std::ranges::stable_sort(trials_, {}, &Trial::total);
    const std::size_t before = paths.size();
    for (Trial& trial : trials_) {
      if (try_stage(trial, paths)) paths.push_back(std::move(trial.path));
    }
    return paths.size() > before;
  }

  /// Takes the trial's path through its stage, if that beats the `rivals`.
  bool try_stage(Trial& trial, std::span<const Path> rivals) {
    Path& path = trial.path;
    const Range steps = steps_of(trial.stage);
    const auto keeps = [&](ActivationId root) { return path.keeps(root); };
    const Score rival = score_to_beat(path, keeps, kept_after(path, steps), steps, trial.stage.setting->floor, rivals);
    const StagePlan* plan = nullptr;
    Score score{std::min(trial.estimate.objective, rival.objective), trial.estimate.tie_break};
    if (stages_ != Stages::estimated || is_shortlisted(trial.stage.setting)) {
      std::tie(plan, score) = work_out(trial.stage, rival);
      if (plan == nullptr) return false;
    } else if (!is_promising(trial.estimate, rival, effort_, job_.options.objective)) {
      return false;
    }
    take({steps, trial.stage.setting, nullptr, plan, largest_gap(path.blocks, memory_).offset}, score, true, path);
    taken_.back().fused = trial.stage;
    layouts_.release_dead(steps.end(), path);
    return true;
  }

  const Job& job_;
  const Pins& pins_;
  const TensorLives& lives_;
  const Memory& memory_;  ///< The one in which activations are kept.
  KnownStages& known_;
  Program& program_;
  const bool fuses_;
  const bool thorough_;
  const Effort& effort_ = thorough_ ? kThorough : kQuick;
  const std::vector<std::int32_t> classes_;  ///< By step.
  Layouts layouts_;
  std::vector<Unit> units_;
  std::vector<Stay> stays_;                ///< By step.
  std::vector<std::vector<Path>> starts_;  ///< By unit: the paths from which a fused stage may start there.
  Stages stages_ = Stages::none;
  std::vector<Candidate> shortlist_;
  std::vector<Taken> taken_;
  std::deque<StagePlan> pinned_plans_;
  std::vector<Trial> trials_;
  std::vector<std::uint8_t> kept_;
};

}  // namespace

std::optional<Score> plan_tiles(const Job& job, const Pins& pins, Mapper& mapper, IfNothingFits otherwise,
                                Program& program) {
  const bool fuses = job.options.fusion && job.hardware.keep_activations && can_keep(job.hardware, Operand::inputs);
  const TensorLives lives(program);
  find_riders(job, pins, lives, fuses, program);
  return Planner(job, pins, lives, fuses, KnownStages::for_job(job, mapper), program).run(otherwise);
}

}  // namespace ledge
