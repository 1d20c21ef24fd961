#include "program/verify/verify.hpp"

#include <algorithm>

#include "program/verify/checks.hpp"

namespace ledge {
namespace {

bool lies_within(Range range, std::size_t size) {
  return range.first >= 0 && range.count >= 0 && static_cast<std::size_t>(range.end()) <= size;
}

void check_stages(const Program& program, std::vector<Violation>& found) {
  StepId next = 0;
  for (const Stage& stage : program.stages) {
    if (stage.steps.first != next || stage.steps.count < 1 || stage.bands < 1 || stage.bands_across < 1 ||
        stage.cut >= std::ssize(program.cuts)) {
      found.push_back({.fault = Fault::stage_order, .needed = next, .available = stage.steps.first});
    }
    next = stage.steps.end();
  }
  const auto steps = std::ssize(program.steps);
  if (next != steps) found.push_back({.fault = Fault::stage_order, .needed = next, .available = steps});
}

bool is_well_formed(const Tiling& tiling) {
  const auto in_kernel = [](Loop loop) { return kKernelLoops.has(loop); };
  return std::ranges::min(tiling.tile) >= 0 && std::ranges::is_permutation(tiling.order, kLoops) &&
         !(tiling.spread && std::ranges::any_of(*tiling.spread, in_kernel));
}

bool has_sound_loops(const Program& program, const Step& step) {
  if (!lies_within(step.bands, program.bands.size()) || !lies_within(step.levels, program.levels.size())) return false;
  const ArrayLoops& array = step.array;
  const auto sound_band = [&](const Band& band) {
    return band.count > 0 && lies_within(band.transfers, program.transfers.size());
  };
  return (array.on_rows & array.on_columns).empty() && ((array.on_rows | array.on_columns) & array.streamed).empty() &&
         std::ranges::all_of(program.bands_of(step), sound_band) &&
         std::ranges::all_of(program.levels_of(step), is_well_formed, &Level::tiling);
}

/// That every index points at something, which the other checks rely on.
void check_structure(const Program& program, const Hardware& hardware, std::vector<Violation>& found) {
  check_stages(program, found);
  for (const Step& step : program.steps) {
    if (!has_sound_loops(program, step)) found.push_back({.fault = Fault::bad_tiling, .layer = step.layer});
  }
  const auto is_step = [&](StepId id) { return lies_within({id, 1}, program.steps.size()); };
  const auto is_activation = [&](ActivationId id) { return lies_within({id, 1}, program.activations.size()); };
  const auto is_memory = [&](MemoryId id) { return lies_within({id, 1}, hardware.memories.size()); };
  const auto sound_buffer = [&](const Buffer& b) {
    const bool owned = b.contents == Contents::activation ? is_activation(b.owner) : is_step(b.owner);
    return owned && is_step(b.first) && is_step(b.last) && b.first <= b.last && is_memory(b.memory);
  };
  const auto sound_transfer = [&](const Transfer& t) {
    return is_step(t.step) && t.parts > 0 && (t.activation == kNoActivation || is_activation(t.activation)) &&
           (t.is_load() || is_memory(t.source)) && (t.is_store() ? !t.is_load() : is_memory(t.destination));
  };
  if (!std::ranges::all_of(program.buffers, sound_buffer) || !std::ranges::all_of(program.transfers, sound_transfer)) {
    found.push_back({.fault = Fault::malformed});
  }
}

}  // namespace

std::vector<Violation> verify(const Program& program, const Hardware& hardware) {
  std::vector<Violation> found;
  check_structure(program, hardware, found);
  if (!found.empty()) return found;
  verifier::check_coverage(program, found);
  verifier::check_bands(program, hardware, found);
  verifier::check_dependencies(program, found);
  verifier::check_occupancy(program, hardware, found);
  verifier::check_levels(program, hardware, found);
  return found;
}

}  // namespace ledge
