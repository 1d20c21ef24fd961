#include "sim/systemc/tasks.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "program/cost/host_time.hpp"

namespace ledge::systemc {
namespace {

class TaskLister {
 public:
  TaskLister(const Program& program, const Hardware& hardware, const std::function<void(const Task&)>& visit)
      : program_(program), hardware_(hardware), visit_(visit), transfers_(program.steps.size()) {
    for (const Transfer& transfer : program.transfers) {
      if (transfer.bytes > 0) transfers_[transfer.step].push_back(&transfer);
    }
  }

  void run() {
    const auto steps = static_cast<StepId>(program_.steps.size());
    move({0, steps}, Timing::first_inference);
    Range call;
    for (const Stage& stage : program_.stages) {
      if (stage.steps.first >= call.end()) {
        move(call, Timing::after_call);
        call = start_call(stage.steps.first);
      }
      for (std::int64_t band = 0; band < stage.bands; ++band) {
        for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) run_step(stage, id, band);
      }
    }
    move(call, Timing::after_call);
    close_step();
  }

 private:
  /// The barrier after a step's work is held back, so that the next step's early loads can go before it.
  void close_step() {
    if (const std::optional<Task> barrier = std::exchange(barrier_, std::nullopt)) visit_(*barrier);
  }

  void issue(const Task& task) {
    close_step();
    visit_(task);
  }

  /// Moves the loads of a step's first tile that need not wait for the step before it to a task of their own.
  void load_early(const Step& step, Task& first) {
    Task early{.rule = first.rule, .step = first.step, .work = {.weights_with = first.work.weights_with}};
    for (std::size_t operand = 0; operand < kOperands.size(); ++operand) {
      if (step.early[operand]) std::swap(early.work.load_bytes[operand], first.work.load_bytes[operand]);
    }
    if (early.work.load_bytes != ByOperand<Bytes>{}) visit_(early);
  }

  /// Returns the steps that run on the same side as `first` without a break.
  Range start_call(StepId first) {
    const std::int32_t subgraph = program_.steps[first].subgraph;
    Range call{first, 1};
    while (call.end() < std::ssize(program_.steps) && program_.steps[call.end()].subgraph == subgraph) ++call.count;
    if (subgraph >= 0) idle(first, Rule::call_overhead, hardware_.host.call_seconds);
    move(call, Timing::before_call);
    return call;
  }

  void idle(StepId id, Rule rule, double seconds) {
    const Cycles cycles = checked_round(seconds * hardware_.clock_hz);
    if (cycles > 0) issue({.kind = TaskKind::host, .rule = rule, .step = id, .work = {.compute = cycles}});
  }

  /// The transfers that have this timing, or one band's part of them, with the chip standing still.
  void move(Range steps, Timing timing, std::int64_t band = 0, std::int64_t bands = 1) {
    for (StepId id = steps.first; id < steps.end(); ++id) {
      for (const Transfer* transfer : transfers_[id]) {
        if (transfer->timing != timing) continue;
        Task task{.rule = transfer->rule, .step = id, .outside_call = is_around_call(timing) ? transfer : nullptr};
        (transfer->is_store() ? task.work.store_bytes : task.work.load_bytes[slot(transfer->operand)]) =
            ceil_div(transfer->bytes, transfer->parts);
        for (std::int64_t pass = even_share(transfer->parts, band, bands); pass > 0; --pass) {
          issue(task);
          issue({.kind = TaskKind::barrier, .rule = task.rule, .step = id, .outside_call = task.outside_call});
        }
      }
    }
  }

  void run_step(const Stage& stage, StepId id, std::int64_t band) {
    const Step& step = program_.steps[id];
    if (step.kind == StepKind::host) {
      if (band == 0) idle(id, Rule::host_compute, 1e-9 * static_cast<double>(host_time(program_, step, hardware_)));
      return;
    }
    move({id, 1}, Timing::before_step, band, stage.bands);
    Task task{.step = id};
    for (const Transfer* transfer : transfers_[id]) {
      if (is_beside_compute(transfer->timing) && transfer->rule != Rule::memory_stall) task.rule = transfer->rule;
    }
    bool started = false;
    walk_step(program_, stage, step, band, hardware_, [&](const Work& work) {
      task.work = work;
      if (!std::exchange(started, true)) load_early(step, task);
      issue(task);
    });
    if (started) barrier_ = {.kind = TaskKind::barrier, .rule = task.rule, .step = id};
    move({id, 1}, Timing::after_step, band, stage.bands);
  }

  const Program& program_;
  const Hardware& hardware_;
  const std::function<void(const Task&)>& visit_;
  std::vector<std::vector<const Transfer*>> transfers_;  ///< By step.
  std::optional<Task> barrier_;
};

}  // namespace

void walk_program(const Program& program, const Hardware& hardware, const std::function<void(const Task&)>& visit) {
  TaskLister(program, hardware, visit).run();
}

}  // namespace ledge::systemc
