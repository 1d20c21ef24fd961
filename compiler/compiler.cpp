// The list of passes.
#include "compiler/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "compiler/edgetpu/spatial_split.hpp"
#include "compiler/passes/lower.hpp"
#include "compiler/passes/partition.hpp"
#include "compiler/passes/simplify.hpp"
#include "compiler/passes/sparsity.hpp"
#include "compiler/passes/widths.hpp"
#include "compiler/scalesim/fixed_folds.hpp"
#include "compiler/search/tiling_search.hpp"
#include "program/verify/verify.hpp"

namespace ledge {
namespace {

/// Throws for a fault that the passes left and did not own up to.
void require_sound(const Job& job, const Program& program) {
  const bool known_overfull = std::ranges::count(program.decisions, Rule::activation_overflow, &Decision::rule) > 0;
  for (const Violation& violation : verify(program, job.hardware)) {
    if (known_overfull && violation.fault == Fault::capacity) continue;
    throw std::logic_error(fmt::format(
        "the program for {} on {} has the fault '{}' at layer {}: needed {}, available {}", job.graph().name,
        job.hardware.name, to_string(violation.fault), violation.layer, violation.needed, violation.available));
  }
}

/// The passes book one run of each step.
void book_repeats(const Job& job, Program& program) {
  if (std::ranges::none_of(program.steps, [](const Step& step) { return step.repeats > 1; })) return;
  const Ledger once = program.ledger;
  program.ledger.clear();
  for (const auto& [layer, rule, account, amount] : once.charges())
    program.ledger.book(layer, rule, account,
                        layer == kWholeModel ? amount : checked_mul(amount, job.op(layer).repeats));
}

}  // namespace

struct Compiler::Passes {
  Partitioner partitioner;
  Lowering lowering;
  SpatialSplit spatial_split;
  FixedFolds fixed_folds;
  TilingSearch search;

  Policy& policy_for(const Hardware& hardware) {
    switch (hardware.mapping) {
      case MappingPolicy::spatial_split: return spatial_split;
      case MappingPolicy::fixed_folds: return fixed_folds;
      case MappingPolicy::search: break;
    }
    return search;
  }
};

Compiler::Compiler() : passes_(std::make_unique<Passes>()) {}
Compiler::~Compiler() = default;

void Compiler::compile(const SizedGraph& sized, const Hardware& hardware, const CompileOptions& options,
                       Program& program) {
  const Job job{sized, hardware, options};
  program.clear();
  simplify(job, program);
  passes_->lowering.run(job, passes_->partitioner.run(job, program), program);
  if (!hardware.has_vendor_compiler()) assign_widths(job, program);
  assign_sparsity(job, program);
  if (hardware.mapping == MappingPolicy::search) count_constants(job, program);
  passes_->policy_for(hardware).schedule(job, program);
  book_repeats(job, program);

  // The tests set this. A user's mapping may be wrong, and its faults are reported instead.
  static const bool verifies = std::getenv("LEDGE_VERIFY") != nullptr;
  if (verifies && !options.mapping) require_sound(job, program);
}

}  // namespace ledge
