#pragma once

#include <optional>

#include "compiler/compiler.hpp"
#include "models/model.hpp"
#include "sim/estimate.hpp"

namespace ledge {

struct RunOptions {
  CompileOptions compile;
  Engine engine = Engine::analytic;
};

/// The totals of one point, as a sweep's row holds them.
struct Summary {
  std::int64_t macs = 0;
  std::int32_t accelerator_operators = 0;
  std::int32_t host_operators = 0;
  Amounts amounts;
  Bytes off_chip_bytes = 0;
  Bytes activation_peak_per_core = 0;
  Cycles compute_cycles = 0;
  Nanoseconds first_latency = 0;
  Compiles compiles = Compiles::likely;
  double energy_pj = 0;  ///< Of one inference; 0 where the hardware does not model it.
  double area_mm2 = 0;   ///< Likewise.
  double utilisation = 0;
  double leakage_mw = 0;
};

/// A decoder's two phases: a prompt, and the token after it.
struct Generation {
  std::int64_t prompt_tokens = 0;  ///< That are new.
  std::int64_t cached_tokens = 0;  ///< Before the prompt.
  std::int64_t batch = 1;
  Nanoseconds prefill_latency = 0;  ///< The time to the first token.
  Nanoseconds decode_latency = 0;   ///< Of one more token for each of the batch.
};

/// All that is known of one model at one size on one hardware. The model and the hardware must outlive it.
struct Evaluation {
  const Hardware* hardware = nullptr;
  Engine engine = Engine::analytic;
  SizedGraph sized;
  Program program;
  Estimate estimate;
  std::optional<Generation> generation;  ///< Only `add_generation` fills it in.

  const Graph& graph() const { return *sized.graph; }
  Summary summary() const;
};

/// Sizes, compiles and times one point into `result`, reusing its storage and the compiler's. Throws SizeError.
void evaluate(const Model& model, const InputShapes& inputs, const Hardware& hardware, const RunOptions& options,
              Compiler& compiler, Evaluation& result);

/// The same for a size that a user asked for. Where it cannot work, the error names the nearest sizes that do.
void evaluate(const Model& model, const SizeRequest& size, const Hardware& hardware, const RunOptions& options,
              Compiler& compiler, Evaluation& result);

/// The same into new storage.
Evaluation evaluate(const Model& model, const SizeRequest& size, const Hardware& hardware,
                    const RunOptions& options = {});

}  // namespace ledge
