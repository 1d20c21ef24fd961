#pragma once

#include "compiler/search/stage_search.hpp"

namespace ledge {

/// All that the planner has worked out for one hardware. Equal runs of steps, in one program or in several, share one
/// search.
class KnownStages {
 public:
  /// A run of steps, reached from its last step backwards.
  struct Run {
    std::vector<std::pair<std::int32_t, std::unique_ptr<Run>>> longer;
    std::unique_ptr<StageSearch> search;
  };

  /// Runs must have fewer steps than this.
  static constexpr StepId kFarthest = 4 * kMostMembers;

  /// This thread's, emptied if it was made for other hardware, has grown large, or may point into a mapping.
  static KnownStages& for_job(const Job& job, Mapper& mapper);

  KnownLayers& layers() { return layers_; }

  /// By step, a number that it shares with the steps that play the same part in any stage.
  std::vector<std::int32_t> classify(const Program& program, const TensorLives& lives, const Pins& pins);

  Run& no_steps() { return root_; }
  /// `run`, with a step of this class before it.
  Run& extend(Run& run, std::int32_t step_class);
  /// `run` must be that of the place's steps.
  static StageSearch& search(Run& run, const StagePlace& place);

 private:
  using Signature = std::vector<std::int64_t>;
  struct SignatureHash {
    std::size_t operator()(const Signature& signature) const;
  };

  bool serves(const Job& job);

  Hardware hardware_;
  std::optional<Objective> objective_;  ///< Nothing if it serves no later job.
  KnownLayers layers_;
  std::unordered_map<Signature, std::int32_t, SignatureHash> classes_;
  Run root_;
  std::size_t runs_ = 0;
};

}  // namespace ledge
