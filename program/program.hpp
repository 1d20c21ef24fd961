#pragma once

#include <optional>
#include <span>
#include <vector>

#include "program/band_cut.hpp"
#include "program/buffer.hpp"
#include "program/decision.hpp"
#include "program/ledger.hpp"
#include "program/loop_nest.hpp"
#include "program/transfer.hpp"
#include "support/mask.hpp"
#include "support/op_kind.hpp"
#include "support/shape.hpp"

namespace ledge {

enum class Residence : std::uint8_t {
  off_chip,  ///< In DRAM or with the host.
  on_chip,
  banded,   ///< Only the current band exists, on chip.
  spilled,  ///< In off-chip scratch, for want of room.
};

/// A tensor that is computed at run time. `Program::buffers` says where it lies.
struct Activation {
  TensorId tensor = kNoTensor;
  Shape shape;           ///< Channels last.
  Bytes bytes = 0;       ///< Of the whole, unpadded.
  StepId producer = -1;  ///< -1 for an input of the model.
  StepId last_use = -1;  ///< One past the last step for an output of the model.
  Residence residence = Residence::off_chip;
  bool banded_copy = false;       ///< Whether it goes off chip, and its own stage reads it from a buffer for one band.
  Bytes bytes_per_core = 0;       ///< What it takes on the fullest core while it is on chip.
  std::uint8_t bits = 8;          ///< Of an element.
  std::uint8_t written_bits = 8;  ///< The same as it leaves the chip, which `bits.outputs` may set apart.
  /// A KV cache. It outlives the inference, and its producer writes only the new rows. Each repeat has its own.
  bool state = false;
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
  Nest nest;                   ///< What must be computed.
  Range inputs;                ///< Into `Program::operands`. Activations only.
  Range outputs;               ///< Into `Program::operands`.
  std::int32_t repeats =
      1;  ///< How often it runs in an inference. Its bytes, bands and transfers are those of one run.
  std::uint8_t weight_bits = 8;  ///< Of an element of a product's constant factor.
  Sparsity sparsity;             ///< The pattern in which that factor is stored and run.
  double weight_share = 1;       ///< Its bits, with their metadata, for each that it would have if dense.
  Mask mask;                     ///< On the two products of an attention, and on the steps between.
  /// Constants that need no buffer, since they go straight into the tile of outputs: a bias, which comes with the
  /// weights, or a constant operand, which comes with the inputs. In elements of that operand for each that loops name.
  double constant_share = 0;
  Bytes constant_bytes = 0;  ///< Of a step that is no product. A bias counts in `parameter_bytes`.
  Bytes stored_bytes = 0;    ///< The parameters of all its repeats, with those of the experts that it leaves idle.
  Bytes parameter_bytes = 0;
  Rule parameter_rule = Rule::weights;  ///< What the parameters are owed to.
  bool cached = false;                  ///< Whether they stay on chip between inferences.

  // How it is computed, from the outermost loop inwards. A step that computes nothing has no bands.
  Range bands;   ///< Into `Program::bands`.
  Range levels;  ///< Into `Program::levels`, which steps may share.
  ArrayLoops array;
  ByOperand<OperandUse> uses;
  /// Whether it works on each tile of the product before it as that is finished, on lanes that would be idle. It then
  /// takes no time, its input needs no buffer, and the product's transfers carry its other operands.
  bool rides = false;
  bool transposes_data = false;  ///< Whether it is a product that reads its first factor by columns.
  bool holds_weights = false;    ///< Whether they stay on chip from one band to the next.
  ByOperand<bool> early{};       ///< Whether the operand's first tile is loaded while the step before it ends.

  bool multiplies() const { return kind == StepKind::matrix || kind == StepKind::depthwise; }
};

/// A loop over bands of the output, each band running the steps in order. Stages cover the steps, in order.
struct Stage {
  Range steps;
  std::int64_t bands = 1;
  std::int64_t band_rows = 0;     ///< Of the last step's output; 0 is all of them.
  std::int64_t bands_across = 1;  ///< How many of the bands lie side by side, where columns are cut too.
  std::int32_t cut = -1;          ///< Into `Program::cuts`, for a stage of several bands on an array.
};

/// The memory in which parameters stay between inferences, over all cores.
struct ParameterCache {
  Bytes used_bytes = 0;  ///< With the padding of each core, which is more than the file holds.
  Bytes remaining_bytes = 0;
};

/// What a user's mapping file can change in a program.
enum class Freedom : std::uint8_t { nothing, bands, tiles };

/// A model at one size, compiled for one hardware. Engines, the verifier and reports need nothing else of the compiler.
/// Its size follows the layers, never the pixels.
struct Program {
  std::vector<Placement> placements;  ///< By operator of the source.
  std::vector<Stage> stages;
  std::vector<Step> steps;
  std::vector<ActivationId> operands;
  std::vector<Activation> activations;
  std::vector<Band> bands;
  std::vector<BandCut> cuts;
  std::vector<BandBox> boxes;
  std::vector<Level> levels;
  std::vector<Buffer> buffers;      ///< In no particular order.
  std::vector<Transfer> transfers;  ///< In no particular order, but for the runs that bands point to.
  std::vector<Requests> requests;
  std::int32_t subgraphs = 0;
  bool link_per_operand = false;  ///< Whether each operand has a link of its own.
  Freedom freedom = Freedom::nothing;

  std::vector<Decision> decisions;
  Ledger ledger;  ///< Of bytes.
  Verdict verdict;
  std::optional<ParameterCache> parameter_cache;
  Bytes activation_peak_per_core = 0;
  std::vector<Bytes> activation_bytes_per_core;  ///< By step: all its buffers but those of weights.

  std::span<const ActivationId> inputs_of(const Step& step) const { return slice(operands, step.inputs); }
  std::span<const ActivationId> outputs_of(const Step& step) const { return slice(operands, step.outputs); }
  std::span<const Band> bands_of(const Step& step) const { return slice(bands, step.bands); }
  /// Outermost first.
  std::span<const Level> levels_of(const Step& step) const { return slice(levels, step.levels); }
  std::span<const Transfer> transfers_of(const Band& band) const { return slice(transfers, band.transfers); }

  /// That of the outermost level; for a step that has none, one that cuts nothing.
  const Tiling& tiling_of(const Step& step) const {
    static constexpr Tiling kWhole;
    return step.levels.count == 0 ? kWhole : levels[step.levels.first].tiling;
  }

  const BandCut& cut_of(const Stage& stage) const {
    static constexpr BandCut kUncut;
    return stage.cut < 0 ? kUncut : cuts[stage.cut];
  }

  bool has_file() const { return ledger.totals().has_file(); }

  /// Empties it, and keeps its storage for the next point.
  void clear();

 private:
  template <typename T>
  static std::span<const T> slice(const std::vector<T>& all, Range range) {
    return std::span(all).subspan(range.first, range.count);
  }
};

/// The activations that are on chip during `step`.
std::vector<ActivationId> live_activations(const Program& program, StepId step);

}  // namespace ledge
