// A tensor that stays on chip saves traffic and takes room from the tiles of every step that it outlives. The plan is
// a shortest path through the steps, whose states are the layouts of the kept tensors.
#include "compiler/search/tiled_plan.hpp"

#include <numeric>

#include "compiler/passes/step_loops.hpp"
#include "compiler/passes/tiled_layer.hpp"
#include "compiler/search/address_space.hpp"
#include "compiler/search/adopt_levels.hpp"
#include "compiler/search/fusion.hpp"
#include "compiler/search/write_step.hpp"
#include "configs/hierarchy.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostLayouts = 48;  ///< Carried from one step to the next.
constexpr std::size_t kMostKept = 16;     ///< At once, by choice.

/// A tensor that may stay on chip, with the views of it.
struct Candidate {
  StepId birth = 0;
  Bytes bytes = 0;
  ActivationId activation = 0;
  bool forced = false;
  std::optional<Bytes> offset;
};

struct Cost {
  int misfits = 0;  ///< Steps whose tiles do not fit.
  Score score;

  auto operator<=>(const Cost&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// A tensor put on chip, and the one that its path put there before.
struct Kept {
  Block block;
  std::int32_t earlier = -1;
};

/// One way to run the steps so far.
struct Path {
  std::int32_t last_kept = -1;
  Cost cost;
  std::vector<Block> blocks;  ///< What is on chip now.
  Bytes room = 0;             ///< The largest gap among them.
};

class Planner {
 public:
  Planner(const Job& job, const Pins& pins, Mapper& mapper, Program& program)
      : job_(job),
        hardware_(job.hardware),
        memory_(hardware_.outer_memory_for(Operand::inputs)),
        mapper_(mapper),
        program_(program),
        pins_(pins),
        tallest_(fuse_stages(job, pins_, mapper, program)) {}

  std::optional<Score> run(IfNothingFits otherwise) {
    find_candidates();
    std::vector<Path> paths(1);
    auto candidate = candidates_.begin();
    for (StepId id = 0; id < std::ssize(program_.steps); ++id) {
      keep_survivors(id, paths);
      for (; candidate != candidates_.end() && candidate->birth == id; ++candidate) branch(*candidate, paths);
      if (!is_tiled(program_, program_.steps[id])) continue;
      // With the most room first, the mapper's answers serve the layouts that have less.
      std::ranges::stable_sort(paths, std::greater{}, &Path::room);
      for (Path& path : paths) {
        const MappedLayer mapped = map_step(id, path);
        path.cost.score = path.cost.score + mapped.score * static_cast<double>(stages_[id]->bands);
        if (!mapped.fits || !is_sound(path.blocks)) ++path.cost.misfits;
      }
    }
    const Path& best = *std::ranges::min_element(paths, {}, &Path::cost);
    const bool fits = best.cost.misfits == 0;
    if (!fits && otherwise == IfNothingFits::give_up) return std::nullopt;
    adopt(best.last_kept);
    for (const Stage& stage : program_.stages) write_steps(stage, hardware_, program_);
    return fits ? std::optional(best.cost.score) : std::nullopt;
  }

 private:
  void release_dead(StepId step, Path& path) const {
    std::erase_if(path.blocks, [&](const Block& block) { return death_[block.activation] < step; });
    path.room = largest_gap(path.blocks, memory_).bytes;
  }

  void place(const Block& block, Path& path) const {
    insert_block(path.blocks, block);
    path.room = largest_gap(path.blocks, memory_).bytes;
  }

  void find_candidates() {
    const std::vector<Activation>& activations = program_.activations;
    root_.resize(activations.size());
    std::iota(root_.begin(), root_.end(), 0);
    death_.resize(activations.size());
    std::vector<bool> leaves(activations.size());
    for (const Stage& stage : program_.stages) {
      for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
        const Step& step = program_.steps[id];
        stages_.push_back(&stage);
        for (const ActivationId output : program_.outputs_of(step)) {
          if (step.kind == StepKind::view && step.inputs.count > 0) root_[output] = root_[program_.inputs_of(step)[0]];
          death_[root_[output]] = std::max(death_[root_[output]], id);
          if (activations[output].last_use == std::ssize(program_.steps)) leaves[root_[output]] = true;
        }
        for (const ActivationId input : program_.inputs_of(step)) {
          const Activation& root = activations[root_[input]];
          const bool every_band = stage.bands > 1 && root.residence != Residence::banded;
          death_[root_[input]] = std::max(death_[root_[input]], every_band ? stage.steps.end() - 1 : id);
          if (root.producer >= 0 && program_.steps[root.producer].subgraph != step.subgraph)
            leaves[root_[input]] = true;
        }
      }
    }
    inner_.assign(activations.size(), false);
    for (StepId id = 0; id < std::ssize(program_.steps); ++id) {
      const Step& step = program_.steps[id];
      if (!is_tiled(program_, step)) continue;
      for (const ActivationId output : program_.outputs_of(step)) inner_[output] = !leaves[output];
      if (const ActivationId output = program_.outputs_of(step)[0]; step.outputs.count == 1 && inner_[output]) {
        add_candidate(id, output);
      }
    }
    std::ranges::stable_sort(candidates_, {}, [](const Candidate& c) { return std::pair{c.birth, !c.offset}; });
  }

  void add_candidate(StepId id, ActivationId output) {
    const Activation& activation = program_.activations[output];
    const std::optional<bool>& keep = pins_.of(id).keep_output;
    const bool banded = activation.residence == Residence::banded;
    if (!banded && (!hardware_.keep_activations || !can_keep(hardware_, Operand::inputs) || keep == false)) return;
    any_offset_pinned_ = any_offset_pinned_ || pins_.of(id).kept_offset;
    candidates_.push_back({.birth = banded || stages_[id]->bands == 1 ? id : stages_[id]->steps.first,
                           .bytes = banded ? activation.bytes_per_core : kept_bytes(activation.bytes, hardware_),
                           .activation = output,
                           .forced = banded || keep == true,
                           .offset = pins_.of(id).kept_offset});
  }

  /// A layout's mirror image has the same future, unless a pinned offset tells the two ends apart.
  bool is_same_layout(const std::vector<Block>& a, const std::vector<Block>& b) const {
    const auto mirrors = [top = memory_.size_bytes - memory_.size_bytes % memory_.alignment_bytes](const Block& x,
                                                                                                   const Block& y) {
      return x.activation == y.activation && x.offset == top - y.end();
    };
    return a == b || (!any_offset_pinned_ && std::equal(a.begin(), a.end(), b.rbegin(), b.rend(), mirrors));
  }

  /// Leaves the cheapest path to each layout that remains when `step` starts.
  void keep_survivors(StepId step, std::vector<Path>& paths) const {
    std::ranges::stable_sort(paths, {}, &Path::cost);
    std::vector<Path> next;
    next.reserve(3 * paths.size());
    for (Path& path : paths) {
      if (path.cost.misfits > paths[0].cost.misfits) break;
      release_dead(step, path);
      const auto covers = [&](const Path& cheaper) { return is_same_layout(cheaper.blocks, path.blocks); };
      if (std::ranges::none_of(next, covers)) next.push_back(std::move(path));
    }
    if (next.size() > kMostLayouts) {
      // The emptiest layout stays, as the one that leaves room for whatever comes.
      const auto rest = std::span(next).subspan(kMostLayouts - 1);
      std::swap(rest[0], *std::ranges::max_element(rest, {}, &Path::room));
      next.resize(kMostLayouts);
    }
    paths = std::move(next);
  }

  /// A new tensor stays off chip, or goes as low or as high as it can, so that the free room stays in one piece.
  void branch(const Candidate& candidate, std::vector<Path>& paths) {
    const std::size_t before = paths.size();
    for (std::size_t index = 0; index < before; ++index) {
      const auto add_path = [&](Bytes offset) {
        Path path = paths[index];
        kept_.push_back({{offset, candidate.bytes, candidate.activation}, path.last_kept});
        path.last_kept = static_cast<std::int32_t>(kept_.size()) - 1;
        place(kept_.back().block, path);
        paths.push_back(std::move(path));
      };
      const std::size_t kept = paths[index].blocks.size();
      const std::optional<Fits> fits = find_fits(paths[index].blocks, memory_, candidate.bytes);
      if (candidate.offset) {
        add_path(*candidate.offset);
      } else if (fits && (candidate.forced || kept < kMostKept)) {
        add_path(fits->lowest);
        if (kept > 0 && fits->highest != fits->lowest) add_path(fits->highest);
      } else if (candidate.forced) {
        add_path(force_fit(paths[index].blocks, memory_, candidate.bytes));
      }
    }
    if (candidate.forced) paths.erase(paths.begin(), paths.begin() + static_cast<std::ptrdiff_t>(before));
  }

  void set_residence(ActivationId id, std::span<const Block> blocks) {
    Activation& activation = program_.activations[id];
    if (activation.residence == Residence::banded) return;
    const bool kept = std::ranges::find(blocks, root_[id], &Block::activation) != blocks.end();
    activation.residence = kept ? Residence::on_chip : inner_[root_[id]] ? Residence::spilled : Residence::off_chip;
  }

  MappedLayer map_step(StepId id, const Path& path) {
    const Step& step = program_.steps[id];
    for (const ActivationId input : program_.inputs_of(step)) set_residence(input, path.blocks);
    for (const ActivationId output : program_.outputs_of(step)) set_residence(output, path.blocks);
    return mapper_.map(tiled_layer(program_, step, hardware_, tallest_[id]), path.room, pins_.of(id));
  }

  /// Only pinned tensors can overlap or lie outside the memory.
  bool is_sound(std::span<const Block> blocks) const {
    Bytes end = 0;
    for (const Block& block : blocks) {
      if (block.offset < end) return false;
      end = block.end();
    }
    return end <= memory_.size_bytes;
  }

  /// Runs the best path again, and writes it into the program.
  void adopt(std::int32_t last_kept) {
    std::vector<std::optional<Block>> blocks(program_.activations.size());
    for (; last_kept >= 0; last_kept = kept_[last_kept].earlier)
      blocks[kept_[last_kept].block.activation] = kept_[last_kept].block;
    Path path;
    auto candidate = candidates_.begin();
    for (StepId id = 0; id < std::ssize(program_.steps); ++id) {
      release_dead(id, path);
      for (; candidate != candidates_.end() && candidate->birth == id; ++candidate) {
        if (const std::optional<Block>& block = blocks[candidate->activation]) keep(*block, id, path);
      }
      const Step& step = program_.steps[id];
      for (const ActivationId output : program_.outputs_of(step)) adopt_output(step, output, path);
      if (is_tiled(program_, step)) adopt_tiling(id, path);
    }
  }

  void keep(const Block& block, StepId first, Path& path) {
    place(block, path);
    program_.buffers.push_back({.contents = Contents::activation,
                                .memory = hardware_.index_of(memory_),
                                .bits = static_cast<std::uint8_t>(hardware_.bits.inputs),
                                .owner = block.activation,
                                .first = first,
                                .last = death_[block.activation],
                                .bytes = block.bytes,
                                .address = block.offset});
  }

  void adopt_tiling(StepId id, const Path& path) {
    const Step& step = program_.steps[id];
    const MappedLayer mapped = map_step(id, path);
    const TiledLayer layer = tiled_layer(program_, step, hardware_, tallest_[id]);
    if (!mapped.fits && !job_.options.mapping) refuse_misfit(mapped, layer, job_.op(step.layer).name, hardware_);
    adopt_levels(mapped, layer, id, hardware_, program_);
    place_tiles(id, mapped, path);

    program_.decisions.push_back(
        {step.layer, Rule::tiling, Choice::tiled, false, kNoTensor, mapped.room_bytes, path.room});
  }

  void adopt_output(const Step& step, ActivationId id, const Path& path) {
    set_residence(id, path.blocks);
    if (!inner_[id]) return;
    Activation& activation = program_.activations[id];
    Decision decision{.layer = step.layer,
                      .rule = Rule::kept_on_chip,
                      .choice = Choice::on_chip,
                      .tensor = activation.tensor,
                      .needed = kept_bytes(activation.bytes, hardware_),
                      .available = memory_.size_bytes};
    for (const Block& block : path.blocks) {
      if (block.activation != id) {
        decision.available = std::max<Bytes>(decision.available - block.bytes, 0);
        continue;
      }

      activation.bytes_per_core = decision.needed = block.bytes;
      activation.last_use = death_[id];
    }
    if (activation.residence == Residence::spilled) {
      decision.choice = Choice::off_chip;
      program_.ledger.book(step.layer, Rule::kept_on_chip, Account::spill, activation.bytes);
    }
    if (hardware_.keep_activations || activation.bytes_per_core > 0) program_.decisions.push_back(decision);
  }

  /// Gives the buffers of a step's tiles their offsets, the pinned ones first.
  void place_tiles(StepId id, const MappedLayer& mapped, const Path& path) {
    std::array<std::vector<Block>, kMostMemories> taken;
    taken[hardware_.index_of(memory_)] = path.blocks;
    const TiledLayer layer = tiled_layer(program_, program_.steps[id], hardware_, tallest_[id]);
    const Tiling& tiling = mapped.tiling;
    const TiledNest nest(layer.nest, tiling, hardware_.grid);
    for (const bool pinned : {true, false}) {
      for (const Operand operand : kOperands) {
        const Bytes bytes = mapped.buffer_bytes[slot(operand)];
        const std::optional<Bytes>& given = pins_.of(id).offsets[slot(operand)];
        if (bytes == 0 || given.has_value() != pinned) continue;
        const Memory& memory = hardware_.outer_memory_for(operand);
        std::vector<Block>& blocks = taken[hardware_.index_of(memory)];
        const Bytes offset = given ? *given : force_fit(blocks, memory, bytes);
        insert_block(blocks, {offset, bytes});
        const double copies = buffer_copies(nest.loops(), operand, tiling);
        program_.buffers.push_back({Contents::tiles, operand, hardware_.index_of(memory),
                                    static_cast<std::uint8_t>(layer.uses[slot(operand)].bits), id, id, id, bytes,
                                    offset, checked_round(copies)});
      }
    }
  }

  const Job& job_;
  const Hardware& hardware_;
  const Memory& memory_;  ///< The one in which activations are kept.
  Mapper& mapper_;
  Program& program_;
  const Pins& pins_;
  const std::vector<std::int64_t> tallest_;  ///< By step.
  std::vector<const Stage*> stages_;         ///< By step.
  std::vector<ActivationId> root_;           ///< By activation: the one that it is a view of, or itself.
  std::vector<StepId> death_;                ///< By root: the last step that needs it or a view of it.
  std::vector<bool> inner_;                  ///< By root: whether only the accelerator makes and reads it.
  std::vector<Candidate> candidates_;
  bool any_offset_pinned_ = false;
  std::vector<Kept> kept_;
};

}  // namespace

std::optional<Score> plan_tiles(const Job& job, const Pins& pins, Mapper& mapper, IfNothingFits otherwise,
                                Program& program) {
  mapper.start(job.hardware, job.options.objective);
  return Planner(job, pins, mapper, program).run(otherwise);
}

}  // namespace ledge
