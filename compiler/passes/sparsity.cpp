#include "compiler/passes/sparsity.hpp"

#include <algorithm>
#include <bit>

namespace ledge {
namespace {

/// Whether no block of `pattern` can be asked to hold more of these weights than it keeps.
bool holds(Sparsity pattern, Sparsity weights) {
  if (pattern.block % weights.block == 0) return weights.kept * (pattern.block / weights.block) <= pattern.kept;
  return weights.block % pattern.block == 0 && weights.kept <= pattern.kept;
}

Sparsity pattern_for(Sparsity weights, const Hardware& hardware) {
  if (hardware.has_vendor_compiler()) return {};
  if (hardware.sparsity.any_pattern) return weights;
  Sparsity best;
  for (const Sparsity pattern : hardware.sparsity.patterns) {
    if (holds(pattern, weights) && pattern.density() < best.density()) best = pattern;
  }
  return best;
}

std::int64_t depth_of(const Step& step) { return checked_mul(step.nest.channels, step.nest.kernel_taps()); }

std::int64_t kept_depth(const Step& step) {
  const std::int64_t depth = depth_of(step);
  const auto [kept, block] = step.sparsity;
  return depth / block * kept + std::min<std::int64_t>(depth % block, kept);
}

void compress(const Hardware& hardware, Step& step) {
  const auto index_bits =
      static_cast<std::int64_t>(std::bit_width(static_cast<std::uint32_t>(step.sparsity.block - 1)));
  const std::int64_t metadata_bits = hardware.sparsity.metadata == SparseMetadata::bitmask
                                         ? depth_of(step)
                                         : checked_mul(kept_depth(step), index_bits);
  const std::int64_t filter_bits = checked_add(checked_mul(kept_depth(step), step.weight_bits), metadata_bits);
  step.weight_share = real(filter_bits) / real(depth_of(step)) / step.weight_bits;
  step.parameter_bytes = packed_bytes(checked_mul(step.nest.groups, step.nest.filters), filter_bits);
}

}  // namespace

void assign_sparsity(const Job& job, Program& program) {
  const Hardware& hardware = job.hardware;
  const bool can_skip = hardware.sparsity.any_pattern || !hardware.sparsity.patterns.empty();
  const bool prunes = can_skip && !hardware.has_vendor_compiler() && !hardware.sparsity.assumed.dense();
  for (Step& step : program.steps) {
    if (step.kind != StepKind::matrix || step.parameter_bytes == 0) continue;
    const std::optional<Sparsity> stated = job.op(step.layer).attributes.sparsity;
    if (stated ? stated->dense() : !prunes) continue;
    const Sparsity weights = prunes ? hardware.sparsity.assumed : stated.value_or(Sparsity{});
    step.sparsity = pattern_for(weights, hardware);
    if (step.sparsity.dense()) {
      program.decisions.push_back(
          {step.layer, Rule::unused_sparsity, Choice::whole, true, kNoTensor, weights.kept, weights.block});
      continue;
    }
    compress(hardware, step);
    // SCALE-Sim confirms the cycles of its own folds, and nothing those of a search.
    const bool assumed = hardware.mapping != MappingPolicy::fixed_folds;
    program.decisions.push_back({step.layer, Rule::sparse_weights, Choice::folded, assumed, kNoTensor,
                                 step.sparsity.kept, step.sparsity.block});
  }
}

double density_of(const Step& step) {
  return step.sparsity.dense() ? 1 : real(kept_depth(step)) / real(depth_of(step));
}

void skip_zero_weights(const Step& step, TiledLayer& layer) {
  if (step.sparsity.dense()) return;
  layer.array.density = density_of(step);
  layer.uses[slot(Operand::weights)].share *= layer.array.density;
  Supply& supply = layer.supplies[slot(Operand::weights)];
  supply.off_chip *= step.weight_share;
  supply.buffered *= step.weight_share;
}

}  // namespace ledge
