#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "configs/hardware.hpp"
#include "models/sized_graph.hpp"
#include "program/program.hpp"

namespace ledge {

enum class Objective : std::uint8_t { latency, energy, energy_delay, traffic };

struct Mapping;

/// The types at which the user wants tensors priced, whatever the model and the hardware say.
struct TensorTypes {
  std::optional<DataType> weights;
  std::optional<DataType> activations;
  std::optional<DataType> kv_cache;
};

struct CompileOptions {
  bool multiple_subgraphs = false;
  bool assume_quantized = false;
  std::vector<std::string> cut;  ///< Names of the tensors at which the accelerator's part ends.
  Bytes cache_taken = 0;         ///< By the models that were compiled before this one into the same cache.
  Objective objective = Objective::latency;
  TensorTypes types;
  bool fusion = true;                      ///< Whether a search may fuse layers, and overlap one with the next.
  std::shared_ptr<const Mapping> mapping;  ///< What the user pinned, if anything.
};

/// Runs the passes. It keeps their scratch space and memos between calls, so each thread needs its own.
class Compiler {
 public:
  Compiler();
  ~Compiler();

  /// Refills `program`. The result never depends on earlier calls.
  void compile(const SizedGraph& sized, const Hardware& hardware, const CompileOptions& options, Program& program);

 private:
  struct Passes;
  std::unique_ptr<Passes> passes_;
};

}  // namespace ledge
