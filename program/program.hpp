#pragma once

#include <span>
#include <vector>

#include "program/ledger.hpp"
#include "program/tiling.hpp"
#include "support/nest.hpp"
#include "support/op_kind.hpp"
#include "support/shape.hpp"
#include "support/units.hpp"

namespace ledge {

using StepId = std::int32_t;
using BufferId = std::int32_t;

/// A run of entries in one of the program's arrays.
struct Range {
  std::int32_t first = 0;
  std::int32_t count = 0;

  std::int32_t end() const { return first + count; }
};

enum class Side : std::uint8_t { accelerator, host };

/// Where one operator of the source runs.
struct Placement {
  Side side = Side::accelerator;
  Rule reason{};  ///< For the host: the operator's own blocker if it has one.
};

enum class Choice : std::uint8_t {
  host,
  folded,
  view,
  matrix,
  cached,
  streamed,
  whole,
  banded,
  spilled,
  tiled,
  on_chip,
  off_chip
};

/// One choice of a pass, with the numbers that it compared.
struct Decision {
  LayerId layer = kWholeModel;
  Rule rule{};
  Choice choice{};
  bool assumed = false;  ///< No evidence confirms the rule for this case.
  TensorId tensor = kNoTensor;
  std::int64_t needed = 0;
  std::int64_t available = 0;
};

enum class Residence : std::uint8_t {
  off_chip,  ///< In DRAM or with the host.
  on_chip,
  banded,   ///< Only the current band exists, on chip.
  spilled,  ///< In off-chip scratch, for want of room.
};

/// One activation tensor.
struct Buffer {
  TensorId tensor = kNoTensor;
  Shape shape;           ///< Channels last.
  Bytes bytes = 0;       ///< Of the whole, unpadded.
  StepId producer = -1;  ///< -1 for an input of the model.
  StepId last_use = -1;  ///< One past the last step for an output of the model.
  Residence residence = Residence::off_chip;
  Bytes bytes_per_tile = 0;  ///< What it takes on chip while it lives.
  Bytes offset = 0;          ///< In its memory, where the policy assigns addresses.
};

enum class StepKind : std::uint8_t {
  matrix,  ///< Convolution, dense layer, matrix product or relayout matrix.
  depthwise,
  vector,  ///< Pooling, reduction or elementwise arithmetic.
  copy,    ///< Moves data on chip.
  view,    ///< Renames data, for free.
  host,
};

/// One operator, lowered. An operator that folds away has no step.
struct Step {
  LayerId layer = 0;
  OpKind op{};
  StepKind kind{};
  std::int32_t subgraph = -1;  ///< The accelerator call that it belongs to; -1 on the host.
  Nest nest;
  Tiling tiling;
  Range inputs;   ///< Into `Program::operands`. Activations only.
  Range outputs;  ///< Into `Program::operands`.
  Bytes parameter_bytes = 0;
  Rule parameter_rule = Rule::weights;  ///< What the parameters are owed to.
  bool cached = false;                  ///< Whether they stay on chip between inferences.
};

/// A loop over bands of rows, each band running the steps in order. Stages cover the steps, in order.
struct Stage {
  Range steps;
  std::int64_t bands = 1;
  std::int64_t band_rows = 0;     ///< Of the last step's output; 0 is all of them.
  std::int64_t bands_across = 1;  ///< How many of the bands lie side by side, where columns are cut too.
};

enum class TransferKind : std::uint8_t {
  instructions,  ///< Before its subgraph starts.
  input,         ///< Before its subgraph starts.
  output,        ///< After its subgraph ends.
  parameters,    ///< Beside its step's compute.
  spill_write,
  spill_read,
  cache_load,  ///< In the first inference only.
};

/// Bytes that cross the link in one inference, besides those that a step's tiling implies.
struct Transfer {
  StepId step = 0;
  TransferKind kind{};
  Rule rule{};  ///< Its time is booked to this rule and to the step's layer.
  TensorId tensor = kNoTensor;
  Bytes bytes = 0;          ///< All passes together.
  std::int64_t passes = 1;  ///< How many equal pieces it comes in.
};

enum class Compiles : std::uint8_t { likely, at_risk, fails };

/// Whether the vendor's compiler would finish, and if not what stops it.
struct Verdict {
  Compiles compiles = Compiles::likely;
  Decision cause;
};

/// A model at one size, compiled for one hardware. Its size follows the layers, never the pixels.
struct Program {
  std::vector<Placement> placements;  ///< By operator of the source.
  std::vector<Step> steps;
  std::vector<BufferId> operands;
  std::vector<Buffer> buffers;
  std::vector<Stage> stages;
  std::vector<Transfer> transfers;  ///< In no particular order.
  std::vector<Decision> decisions;
  Ledger ledger;  ///< Of bytes.
  Verdict verdict;
  std::int32_t subgraphs = 0;
  Bytes cache_used_bytes = 0;  ///< As laid over the tiles, which is more than the file holds.
  Bytes cache_remaining_bytes = 0;
  Bytes activation_peak_per_tile = 0;
  std::vector<Bytes> activation_bytes_per_tile;  ///< By step.

  std::span<const BufferId> inputs_of(const Step& step) const { return slice(step.inputs); }
  std::span<const BufferId> outputs_of(const Step& step) const { return slice(step.outputs); }

  /// Empties it, and keeps its storage for the next point.
  void clear();

 private:
  std::span<const BufferId> slice(Range range) const { return std::span(operands).subspan(range.first, range.count); }
};

/// The buffers that are on chip during `step`.
std::vector<BufferId> live_buffers(const Program& program, StepId step);

}  // namespace ledge
