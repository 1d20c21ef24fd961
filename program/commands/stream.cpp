#include "program/commands/stream.hpp"

#include <deque>
#include <optional>

#include "program/commands/slice_loop.hpp"
#include "program/commands/tile_loop.hpp"

namespace ledge::machine {
namespace {

/// Which of the bands in `box` lies at `position`, if any does.
std::optional<std::int64_t> index_in(const BandBox& box, const ByBandAxis<std::int64_t>& position) {
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) {
    if (position[axis] < box[axis].first || position[axis] >= box[axis].end) return std::nullopt;
    index = index * box[axis].size() + position[axis] - box[axis].first;
  }
  return index;
}

/// Finds what the step computes in the band of `run`, and returns whether it computes anything.
bool find_band(const Program& program, const Step& step, const ByBandAxis<std::int64_t>& position, BandRun& run) {
  run.index = run.number;
  for (const Band& equal : program.bands_of(step)) {
    run.band = &equal;
    if (equal.box < 0) {
      if (run.index < equal.count) return equal.nest.rows > 0;
      run.index -= equal.count;
    } else if (const std::optional<std::int64_t> index = index_in(program.boxes[equal.box], position)) {
      run.index = *index;
      return true;
    }
  }
  return false;
}

}  // namespace

/// Goes through the stages, their bands and their steps, and hands each step's band to one of the two loops.
class CommandStream::Maker {
 public:
  Maker(const Program& program, const Hardware& hardware, StreamOptions options)
      : state{program, hardware, std::move(options)},
        program_(program),
        lives_(program),
        still_(program.steps.size()),
        rules_(program.steps.size(), Rule::memory_stall) {
    for (const Transfer& transfer : program.transfers) {
      if (transfer.bytes == 0) continue;
      if (!is_beside_compute(transfer.timing)) still_[transfer.step].push_back(&transfer);
      if (is_beside_compute(transfer.timing) && transfer.rule != Rule::memory_stall)
        rules_[transfer.step] = transfer.rule;
    }
    if (state.options.first_inference) queue_moves({0, static_cast<StepId>(still_.size())}, Timing::first_inference);
    if (!program.stages.empty()) step_ = program.stages.front().steps.first;
  }

  /// Adds some commands, or none, and returns false at the end.
  bool advance() {
    if (!moves_.empty()) return move_part();
    if (tiles_.advance() || slices_.advance()) return true;
    if (stage_ == program_.stages.size()) return end_call();
    const Stage& stage = program_.stages[stage_];
    if (stage.steps.first >= call_.end()) return end_call() || start_call(stage.steps.first);
    switch (phase_) {
      case Phase::before: queue_moves({step_, 1}, Timing::before_step, stage.bands); break;
      case Phase::during: start_step(stage); break;
      case Phase::after:
        queue_moves({step_, 1}, Timing::after_step, stage.bands);
        next_step(stage);
        break;
    }
    phase_ = static_cast<Phase>((slot(phase_) + 1) % 3);
    return true;
  }

  StreamState state;

 private:
  enum class Phase : std::uint8_t { before, during, after };

  /// The parts of a transfer for which the chip stands still, from `first` up to `end`.
  struct Move {
    const Transfer* transfer = nullptr;
    Interval parts;
    std::int64_t repeat = 0;
  };

  /// With `bands`, only the current band's share of the parts.
  void queue_moves(Range steps, Timing timing, std::int64_t bands = 1) {
    const std::int64_t band = bands > 1 ? band_ : 0;
    for (StepId id = steps.first; id < steps.end(); ++id) {
      for (const Transfer* transfer : still_[id]) {
        if (transfer->timing != timing || !state.options.of(id).runs) continue;
        const std::int64_t first = band * (transfer->parts / bands) + std::min(band, transfer->parts % bands);
        const Interval parts{first, first + even_share(transfer->parts, band, bands)};
        if (parts.size() == 0) continue;
        const bool for_each_repeat = state.options.every_repeat && timing == Timing::first_inference;
        for (std::int64_t repeat = 0; repeat < (for_each_repeat ? program_.steps[id].repeats : 1); ++repeat)
          moves_.push_back({transfer, parts, for_each_repeat ? repeat : repeat_});
      }
    }
  }

  bool move_part() {
    Move& move = moves_.front();
    const Transfer& transfer = *move.transfer;
    state.repeat = move.repeat;
    const Bytes bytes = even_share(transfer.bytes, move.parts.first, transfer.parts);
    Command& command = state.add_bytes(transfer, bytes, transfer.rule, Counts(state.sequence.given()));
    if (program_.freedom == Freedom::tiles && transfer.timing == Timing::first_inference) {
      // All of the weights as the loops see them, which may be more than their packed bytes.
      const Area area = state.layout.of(transfer).in_repeat(move.repeat);
      Bytes cursor = 0;
      command.blocks.front() = next_bytes(area, area.bytes, cursor);
    }
    if (++move.parts.first == move.parts.end) moves_.pop_front();
    latest_ = -1;
    return true;
  }

  /// A command in the compute queue, for which all else waits.
  void stand_still(CommandKind kind, StepId step, Rule rule) {
    state.sequence.add(kind, Queue::compute, step, rule, Counts(state.sequence.given()));
    latest_ = -1;
  }

  /// Takes the steps that run on the same side as `first` without a break.
  bool start_call(StepId first) {
    const std::int32_t subgraph = program_.steps[first].subgraph;
    call_ = {first, 1};
    while (call_.end() < std::ssize(program_.steps) && program_.steps[call_.end()].subgraph == subgraph) ++call_.count;
    if (subgraph >= 0) stand_still(CommandKind::call, first, Rule::call_overhead);
    queue_moves(call_, Timing::before_call);
    in_call_ = true;
    return true;
  }

  bool end_call() {
    if (!std::exchange(in_call_, false)) return false;
    queue_moves(call_, Timing::after_call);
    return true;
  }

  void start_step(const Stage& stage) {
    const Step& step = program_.steps[step_];
    const StepOptions& options = state.options.of(step_);
    if (!options.runs || step.rides) return;
    if (step.kind == StepKind::host && band_ == 0) stand_still(CommandKind::host, step_, Rule::host_compute);
    const ByBandAxis<std::int64_t> position = program_.cut_of(stage).position(band_);
    BandRun run{.step = step_, .number = band_, .rule = rules_[step_]};
    if (position[slot(BandAxis::rows)] >= options.row_bands || !find_band(program_, step, position, run)) return;
    if (step.array.start_cycles > 0) stand_still(CommandKind::set_up, step_, Rule::issue);
    run.start = state.sequence.given();
    state.repeat = repeat_;
    if (program_.freedom == Freedom::tiles) {
      if (!frames_ || frames_->steps.first != stage.steps.first) frames_.emplace(program_, lives_, stage);
      tiles_.start(run, *frames_, latest_);
    } else {
      slices_.start(run);
    }
    latest_ = step_;
  }

  /// A block is the stages in a row that repeat equally often within a call.
  void next_step(const Stage& stage) {
    if (++step_ < stage.steps.end()) return;
    if (++band_ >= stage.bands || !state.options.of(stage.steps.first).runs) {
      band_ = 0;
      ++stage_;
      const std::int32_t repeats = program_.steps[stage.steps.first].repeats;
      if (step_ >= call_.end() || program_.steps[step_].repeats != repeats) {
        if (!state.options.every_repeat || ++repeat_ == repeats) {
          repeat_ = 0;
          block_ = stage_;
        }
        stage_ = block_;
      }
    }
    if (stage_ < program_.stages.size()) step_ = program_.stages[stage_].steps.first;
  }

  const Program& program_;
  const TensorLives lives_;
  std::vector<std::vector<const Transfer*>> still_;  ///< By step: the transfers that do not run beside its compute.
  std::vector<Rule> rules_;                          ///< By step: what waiting for the others is owed to.
  std::optional<StageFrames> frames_;
  TileLoop tiles_{state};
  SliceLoop slices_{state};
  std::deque<Move> moves_;

  Range call_;
  bool in_call_ = false;
  std::size_t block_ = 0;  ///< Its first stage.
  std::int64_t repeat_ = 0;
  std::size_t stage_ = 0;
  std::int64_t band_ = 0;
  StepId step_ = 0;
  Phase phase_ = Phase::before;
  StepId latest_ = -1;  ///< The step whose tiles were the latest commands.
};

CommandStream::CommandStream(const Program& program, const Hardware& hardware, StreamOptions options)
    : maker_(std::make_unique<Maker>(program, hardware, std::move(options))) {}

CommandStream::~CommandStream() = default;

bool CommandStream::next(Command& command) {
  while (!maker_->state.sequence.take(command)) {
    if (!maker_->advance()) return false;
  }
  return true;
}

const OffChipLayout& CommandStream::layout() const { return maker_->state.layout; }

}  // namespace ledge::machine
