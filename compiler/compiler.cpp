// The list of passes.
#include "compiler/compiler.hpp"

#include "compiler/fixed_folds.hpp"
#include "compiler/lower.hpp"
#include "compiler/partition.hpp"
#include "compiler/search/tiled_plan.hpp"
#include "compiler/simplify.hpp"
#include "compiler/split/spatial_split.hpp"

namespace ledge {

struct Compiler::Passes {
  Partitioner partitioner;
  Lowering lowering;
  Mapper mapper;
  SpatialSplit spatial_split;
};

Compiler::Compiler() : passes_(std::make_unique<Passes>()) {}

Compiler::~Compiler() = default;

void Compiler::compile(const SizedGraph& sized, const Hardware& hardware, const CompileOptions& options,
                       Program& program) {
  const Job job{sized, hardware, options};
  program.clear();
  simplify(job, program);
  passes_->lowering.run(job, passes_->partitioner.run(job, program), program);

  switch (hardware.mapping) {
    case MappingPolicy::spatial_split: passes_->spatial_split.run(job, program); break;

    case MappingPolicy::fixed_folds: record_folds(job, program); break;

    case MappingPolicy::search: plan_tiles(job, passes_->mapper, program); break;
  }
}

}  // namespace ledge
