#pragma once

#include "analysis/evaluation.hpp"
#include "compiler/mapping/lower_bound.hpp"
#include "program/verify/violation.hpp"
#include "support/files.hpp"

namespace ledge {

/// A layer that the mapping names, in cycles.
struct CheckedLayer {
  LayerId layer = 0;
  Cycles given = 0;
  Cycles best = 0;
  Cycles bound = 0;
};

/// The verdict on a user's mapping. The model and the hardware must outlive it.
struct MappingCheck {
  std::string mapping_name;
  Evaluation given;  ///< Timed only if the mapping is valid.
  std::vector<Violation> violations;
  std::int64_t executed_layers = 0;
  std::vector<LayerId> unexecuted_layers;  ///< Too large to run on data.

  // For a valid mapping only.
  Summary totals;
  Summary best;  ///< The mapper's own.
  LowerBound bound;
  std::vector<CheckedLayer> layers;

  bool valid() const { return violations.empty(); }
};

/// Compiles the model under `mapping`, looks for faults without running it on data, and times it if it has none.
/// Throws InputError if the mapping cannot be read or does not suit the model.
MappingCheck apply_mapping(const Model& model, const SizeRequest& size, const Hardware& hardware, RunOptions options,
                           const TextFile& mapping);

/// The same, and also runs it on seeded data and prices it beside the mapper's best and the lower bound.
MappingCheck check_mapping(const Model& model, const SizeRequest& size, const Hardware& hardware,
                           const RunOptions& options, const TextFile& mapping);

}  // namespace ledge
