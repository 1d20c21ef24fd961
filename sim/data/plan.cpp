#include "sim/data/plan.hpp"

#include <cmath>
#include <utility>

#include "program/stages/traversal.hpp"
#include "sim/data/cells.hpp"

namespace ledge::machine {
namespace {

// Work is in multiply-accumulates, or their worth in moving data.
constexpr double kMostWork = 1e11;
constexpr double kMostSpareWork = 1e10;
constexpr double kMostInnerWork = 1e10;
constexpr double kWorkPerElement = 40;
constexpr double kWorkPerTile = 3e4;
constexpr double kMostStageElements = 1 << 26;
constexpr double kMostElements = 1 << 28;
constexpr std::int64_t kLargestValue = 7;

double as_real(std::int64_t count) { return static_cast<double>(count); }

struct Cost {
  double work = 0;
  double elements = 0;  ///< That are held, as values or as bytes of buffers.
};

void add_buffers(const BufferIndex& index, const StageFrames& frames, std::vector<const Buffer*>& buffers) {
  for (const StepOperands& operands : frames.operands) {
    if (operands.result.tensor == kNoActivation) continue;
    const BufferIndex::OfStep& own = index.steps[operands.step];
    buffers.insert(buffers.end(), {own.tiles[0], own.tiles[1], own.tiles[2], own.parameters, own.scratch,
                                   index.activations[operands.result.tensor]});
    for (const std::vector<TensorView>& sources : operands.sources) {
      for (const TensorView& source : sources) {
        if (source.tensor != kNoActivation) buffers.push_back(index.activations[source.tensor]);
      }
    }
  }
  std::erase(buffers, nullptr);
}

/// Of running `nest` in so many tiles of these sizes.
double tile_work(const Nest& nest, const ByLoop<std::int64_t>& tile, const ByLoop<double>& trips) {
  double tiles = 1;
  double macs = 1;
  ByOperand<double> elements{1, 1, 1};
  for (const Loop loop : kLoops) {
    tiles *= trips[slot(loop)];
    macs *= as_real(tile[slot(loop)]);
    for (const Operand operand : kOperands) {
      // Windows are unrolled by plain copies, which cost a small part of a read.
      const bool unrolled = operand == Operand::inputs && kKernelLoops.has(loop);
      const double size = as_real(tile[slot(loop)]);
      if (indexes(loop, operand)) elements[slot(operand)] *= unrolled ? std::sqrt(size) : size;
    }
  }
  const double products = nest.filters * nest.channels > 1 ? as_real(tile[slot(Loop::groups)]) : 0;
  return tiles *
         (kWorkPerTile + 2 * macs + kWorkPerElement * (elements[0] + elements[1] + elements[2] + 10 * products));
}

/// With `inner`, of the tiles of the levels past the first alone.
double step_work(const Program& program, const Hardware& hardware, const Step& step, const StepOptions& options,
                 bool inner) {
  const std::span<const Level> levels = program.levels_of(step);
  double work = 0;
  for (const Band& band : program.bands_of(step)) {
    ByLoop<std::int64_t> piece = extents_of(band.nest);
    ByLoop<double> trips;
    trips.fill(1);
    for (std::size_t at = 0; at < (inner ? levels.size() : 1) && levels[at].memory_level != kCellLevel; ++at) {
      for (const Loop loop : kLoops) {
        const std::size_t i = slot(loop);
        const std::int64_t extent = std::max<std::int64_t>(piece[i], 1);
        const Traversal walk = traversal_of(extent, levels[at].tiling.tile[i], at == 0 ? options.step[i] : 0,
                                            at == 0 ? options.count[i] : 0);
        piece[i] =
            ceil_div(walk.tile, at == 0 ? levels[0].tiling.ways(loop, hardware.grid) : levels[at].split.ways(loop));
        trips[i] *= as_real(walk.inside(extent) * ceil_div(walk.tile, piece[i]));
      }
      if (at > 0 || !inner) work += as_real(band.count) * tile_work(band.nest, piece, trips);
    }
  }
  return work;
}

class Planner {
 public:
  Planner(const Program& program, const Hardware& hardware, DataPlan& plan)
      : program_(program), hardware_(hardware), plan_(plan) {}

  /// Returns whether the stage runs.
  bool take(const Stage& stage, double& work_left) {
    // Its frames take room for each band, so that count comes first.
    if (as_real(stage.bands) * kWorkPerTile > work_left) return false;
    auto data = std::make_unique<DataStage>(program_, plan_.lives, stage);
    const Cost cost = cost_of(data->frames);
    if (cost.work > work_left || cost.elements > std::min(kMostStageElements, elements_left_)) return false;
    if (!choose_numbers(*data)) return false;
    work_left -= cost.work;
    elements_left_ -= cost.elements;
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      plan_.steps[id].stage = data.get();
      place_inner_tiles(id);
    }
    plan_.stages.push_back(std::move(data));
    return true;
  }

 private:
  Cost cost_of(const StageFrames& frames) const {
    Cost cost;
    std::vector<const Buffer*> buffers;
    add_buffers(plan_.buffers, frames, buffers);
    // A byte takes a quarter of the room of a value that the reference works on.
    for (const Buffer* buffer : buffers) {
      const Memory& memory = hardware_.memories[buffer->memory];
      cost.elements +=
          as_real(std::min(buffer->bytes, memory.size_bytes)) * as_real(memory.shared ? 1 : hardware_.grid.cores()) / 4;
    }
    double values = 0;
    for (std::size_t i = 0; i < frames.operands.size(); ++i) {
      const StepId id = frames.steps.first + frames.shape.members[i].offset;
      const Step& step = program_.steps[id];
      const Nest& nest = frames.shape.members[i].nest;
      double read = 0;
      for (const ActivationId input : program_.inputs_of(step))
        read += as_real(program_.activations[input].shape.elements());
      double written = 0;
      for (const ActivationId output : program_.outputs_of(step))
        written += as_real(program_.activations[output].shape.elements());
      values += std::max(read, as_real(nest.inputs())) + std::max(written, as_real(nest.outputs())) +
                (step.multiplies() ? as_real(nest.weights()) : 0);
      cost.work += as_real(nest.macs()) + 2 * as_real(nest.kernel_taps()) * as_real(nest.inputs());
      if (!step.rides) cost.work += step_work(program_, hardware_, step, plan_.options.of(id), false);
    }
    return {cost.work + values * kWorkPerElement, cost.elements + values};
  }

  /// Returns whether there are numbers that fit the stage's widths and whose sums are exact.
  bool choose_numbers(DataStage& data) {
    const StageFrames& frames = data.frames;
    std::int64_t value_bits = plan_.value_bits;
    for (std::size_t i = 0; i < frames.operands.size(); ++i) {
      const StepOperands& operands = frames.operands[i];
      if (operands.result.tensor == kNoActivation) continue;
      const Step& step = program_.steps[operands.step];
      const Nest& nest = frames.shape.members[i].nest;
      const std::int64_t largest = step.multiplies() ? kLargestValue : std::ssize(operands.sources[0]);
      if (as_real(largest * kLargestValue) * as_real(nest.channels * nest.kernel_taps()) >= 1 << Cells::kValueBits)
        return false;
      value_bits = std::min({value_bits, operands.result.bits, step.uses[slot(Operand::outputs)].bits});
      for (const std::vector<TensorView>& sources : operands.sources) {
        for (const TensorView& source : sources) {
          if (source.tensor != kNoActivation) value_bits = std::min(value_bits, source.bits);
        }
      }
      if (!step.multiplies()) continue;
      double share = std::min({step.weight_share, step.array.density, 1.0});
      // A transposed convolution's loops have zeros among their weights, which a cache does not keep.
      if (step.cached && step.nest.transposed)
        share *= std::min(as_real(step.nest.weights()) / as_real(nest.weights()), 1.0);
      const auto bits = plan_.steps[operands.step].weight_bits = static_cast<std::int64_t>(share * step.weight_bits);
      if (bits == 0 || (step.nest.transposed && operands.sources[1][0].tensor != kNoActivation)) return false;
    }
    if (frames.shape.attention) {
      const std::int64_t room = std::int64_t{1} << std::min(hardware_.bits.accumulators, Cells::kValueBits);
      const std::int64_t most = kLargestValue * frames.shape.last()[BandAxis::keys].extent();
      while (data.exponents < std::min<std::int64_t>(kLargestValue, (1 << value_bits) - 1) &&
             most << data.exponents < room)
        ++data.exponents;
      if (data.exponents == 0) return false;
    }
    plan_.value_bits = value_bits;
    return true;
  }

  void place_inner_tiles(StepId id) {
    const std::vector<const Buffer*>& buffers = plan_.buffers.steps[id].inner_tiles;
    const double work =
        buffers.empty() ? 0 : step_work(program_, hardware_, program_.steps[id], plan_.options.of(id), true);
    if (work > inner_work_left_) return;
    inner_work_left_ -= work;
    std::array<Bytes, kMostMemories> ends{};
    for (const Buffer* buffer : buffers) {
      Buffer& placed = plan_.steps[id].inner_tiles.emplace_back(*buffer);
      placed.address = std::exchange(ends[placed.memory], ends[placed.memory] + placed.bytes);
    }
  }

  const Program& program_;
  const Hardware& hardware_;
  DataPlan& plan_;
  double elements_left_ = kMostElements;
  double inner_work_left_ = kMostInnerWork;
};

}  // namespace

DataPlan::DataPlan(const Program& program, const Hardware& hardware, StreamOptions asked,
                   const std::vector<bool>& spare)
    : lives(program), buffers(program), options(std::move(asked)), steps(program.steps.size()) {
  options.every_repeat = false;
  options.steps.resize(steps.size());
  Planner planner(program, hardware, *this);
  double work_left = kMostWork;
  for (const bool second : {false, true}) {
    if (second) work_left = std::min(work_left, kMostSpareWork);
    for (const Stage& stage : program.stages) {
      const StepId first = stage.steps.first;
      if (program.steps[first].bands.count == 0 || !options.steps[first].runs) continue;
      if ((!spare.empty() && spare[first]) != second || planner.take(stage, work_left)) continue;
      for (StepId id = first; id < stage.steps.end(); ++id) {
        options.steps[id].runs = false;
        if (!second && program.steps[id].bands.count > 0) left_out.push_back(id);
      }
    }
  }
  std::ranges::sort(stages, {}, [](const std::unique_ptr<DataStage>& stage) { return stage->frames.steps.first; });
}

std::vector<const Buffer*> DataPlan::used_buffers() const {
  std::vector<const Buffer*> used;
  for (const std::unique_ptr<DataStage>& stage : stages) add_buffers(buffers, stage->frames, used);
  for (const DataStep& step : steps) {
    for (const Buffer& buffer : step.inner_tiles) used.push_back(&buffer);
  }
  return used;
}

}  // namespace ledge::machine
