#include "compiler/search/layouts.hpp"

#include "configs/hierarchy.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostKept = 16;  ///< At once, by choice.

}  // namespace

Layouts::Layouts(const Job& job, const Pins& pins, const TensorLives& lives, const Program& program)
    : memory_(job.hardware.outer_memory_for(Operand::inputs)), lives_(lives), candidates_(program.steps.size()) {
  if (!job.hardware.keep_activations || !can_keep(job.hardware, Operand::inputs)) return;
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    const Step& step = program.steps[id];
    const LayerMapping& pinned = pins.of(id);
    if (!is_tiled(program, step) || step.outputs.count != 1 || pinned.keep_output == false) continue;
    const ActivationId output = program.outputs_of(step)[0];
    if (lives.leaves[output]) continue;
    any_offset_pinned_ = any_offset_pinned_ || pinned.kept_offset;
    candidates_[id] = {kept_bytes(program.activations[output].bytes, job.hardware), output, pinned.keep_output == true,
                       pinned.kept_offset};
  }
}

void Layouts::release_dead(StepId step, Path& path) const {
  if (std::erase_if(path.blocks, [&](const Block& block) { return lives_.death[block.activation] < step; }) > 0)
    path.room = largest_gap(path.blocks, memory_).bytes;
}

void Layouts::place(const Block& block, Path& path) const {
  insert_block(path.blocks, block);
  path.room = largest_gap(path.blocks, memory_).bytes;
}

void Layouts::branch(StepId producer, Stay stay, std::vector<Path>& paths) {
  if (!candidates_[producer]) return;
  const Candidate& candidate = *candidates_[producer];
  const std::size_t before = paths.size();
  std::size_t leaving = 0;
  for (std::size_t index = 0; index < before; ++index) {
    const std::size_t count = paths.size();
    const auto add_path = [&](Bytes offset) {
      const Path& from = paths[index];
      kept_.push_back({{offset, candidate.bytes, candidate.activation}, from.last_kept});
      Path path{static_cast<std::int32_t>(kept_.size()) - 1, from.last_stage, from.cost};
      path.blocks.reserve(from.blocks.size() + 1);
      path.blocks = from.blocks;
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
    const bool stays = candidate.forced || stay == Stay::always || (stay == Stay::if_it_fits && paths.size() > count);
    if (!stays) std::swap(paths[leaving++], paths[index]);
  }
  paths.erase(paths.begin() + static_cast<std::ptrdiff_t>(leaving),
              paths.begin() + static_cast<std::ptrdiff_t>(before));
}

/// A layout's mirror image has the same future, unless a pinned offset tells the two ends apart.
bool Layouts::is_same_layout(const std::vector<Block>& a, const std::vector<Block>& b) const {
  const Bytes top = memory_.size_bytes - memory_.size_bytes % memory_.alignment_bytes;
  const auto mirrors = [top](const Block& x, const Block& y) {
    return x.activation == y.activation && x.offset == top - y.end();
  };
  return a == b || (!any_offset_pinned_ && std::equal(a.begin(), a.end(), b.rbegin(), b.rend(), mirrors));
}

void Layouts::keep_survivors(StepId step, std::size_t most, std::vector<Path>& paths) const {
  // Of equal ones, that with the most room.
  for (Path& path : paths) release_dead(step, path);
  std::ranges::stable_sort(paths, {}, [](const Path& path) { return std::pair{path.cost, -path.room}; });
  std::size_t count = 1;
  for (std::size_t i = 1; i < paths.size() && paths[i].cost.misfits == paths[0].cost.misfits; ++i) {
    const auto covers = [&](const Path& cheaper) {
      return cheaper.room == paths[i].room && is_same_layout(cheaper.blocks, paths[i].blocks);
    };
    if (std::ranges::none_of(std::span(paths).first(count), covers)) std::swap(paths[count++], paths[i]);
  }
  if (count > most && most > 1) {
    // The emptiest layout stays, as the one that leaves room for whatever comes.
    const auto rest = std::span(paths).subspan(most - 1, count - most + 1);
    std::swap(rest[0], *std::ranges::max_element(rest, {}, &Path::room));
  }
  paths.resize(std::min(count, most));
}

std::vector<std::optional<Block>> Layouts::blocks_of(const Path& path) const {
  std::vector<std::optional<Block>> blocks(lives_.root.size());
  for (std::int32_t at = path.last_kept; at >= 0; at = kept_[at].earlier)
    blocks[kept_[at].block.activation] = kept_[at].block;
  return blocks;
}

}  // namespace ledge
