#include "sim/systemc/tasks.hpp"

#include <algorithm>

#include "program/host_price.hpp"
#include "sim/books.hpp"

namespace ledge::systemc {
namespace {

/// Streamed parameters arrive in up to this many pieces, each used while the next is on its way.
constexpr std::int64_t kParameterPieces = 64;

class Walker {
 public:
  Walker(const Program& program, const Hardware& hardware, const std::function<void(const Task&)>& visit)
      : program_(program), hardware_(hardware), visit_(visit), transfers_(program.steps.size()) {
    for (const Transfer& transfer : program.transfers) {
      if (transfer.bytes > 0) transfers_[transfer.step].push_back(&transfer);
    }
  }

  void run() {
    const auto steps = static_cast<StepId>(program_.steps.size());
    move({0, steps}, TransferKind::cache_load);
    Range call;
    for (const Stage& stage : program_.stages) {
      if (stage.steps.first >= call.end()) {
        move(call, TransferKind::output);
        call = start_call(stage.steps.first);
      }
      for (std::int64_t band = 0; band < stage.bands; ++band) {
        for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) run_step(stage, id, band);
      }
    }
    move(call, TransferKind::output);
  }

 private:
  /// Returns the steps that run on the same side as `first` without a break.
  Range start_call(StepId first) {
    const std::int32_t subgraph = program_.steps[first].subgraph;
    Range call{first, 1};
    while (call.end() < std::ssize(program_.steps) && program_.steps[call.end()].subgraph == subgraph) ++call.count;
    if (subgraph >= 0) idle(first, Rule::call_overhead, hardware_.host.call_seconds);
    move(call, TransferKind::instructions);
    move(call, TransferKind::input);
    return call;
  }

  void idle(StepId id, Rule rule, double seconds) {
    const Cycles cycles = checked_round(seconds * hardware_.clock_hz);
    if (cycles > 0) visit_({.kind = TaskKind::host, .rule = rule, .step = id, .work = {.compute = cycles}});
  }

  /// The transfers of one kind, or one band's part of them, with the chip standing still.
  void move(Range steps, TransferKind kind, std::int64_t band = 0, std::int64_t bands = 1) {
    for (StepId id = steps.first; id < steps.end(); ++id) {
      for (const Transfer* transfer : transfers_[id]) {
        if (transfer->kind != kind) continue;
        Task task{.rule = transfer->rule, .step = id, .outside_call = stalls_array(kind) ? nullptr : transfer};
        (is_outbound(kind) ? task.work.output_bytes : task.work.input_bytes) =
            ceil_div(transfer->bytes, transfer->passes);
        for (std::int64_t pass = even_share(transfer->passes, band, bands); pass > 0; --pass) {
          visit_(task);
          visit_({.kind = TaskKind::barrier, .rule = task.rule, .step = id, .outside_call = task.outside_call});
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
    move({id, 1}, TransferKind::spill_read, band, stage.bands);
    Task task{.step = id};
    std::int64_t bursts = 0;
    for (const Transfer* transfer : transfers_[id]) {
      if (transfer->kind != TransferKind::parameters) continue;
      const std::int64_t a_pass = ceil_div(ceil_div(transfer->bytes, transfer->passes), hardware_.link.burst_bytes);
      bursts += even_share(checked_mul(a_pass, transfer->passes), band, stage.bands);
      task.rule = transfer->rule;
    }
    walk_step(program_, stage, step, band, hardware_, [&](const Work& work) {
      const std::int64_t pieces = std::clamp<std::int64_t>(bursts, 1, kParameterPieces);
      for (std::int64_t i = 0; i < pieces; ++i) {
        task.work = pieces == 1 ? work : piece_of(work, i, pieces);
        task.work.weight_bytes += even_share(bursts, i, pieces) * hardware_.link.burst_bytes;
        visit_(task);
      }
      bursts = 0;
    });
    visit_({.kind = TaskKind::barrier, .rule = task.rule, .step = id});
    move({id, 1}, TransferKind::spill_write, band, stage.bands);
  }

  static Work piece_of(Work work, std::int64_t index, std::int64_t pieces) {
    for (std::int64_t* amount :
         {&work.input_bytes, &work.weight_bytes, &work.partial_sum_bytes, &work.compute, &work.sram_input_bytes,
          &work.sram_weight_bytes, &work.sram_output_bytes, &work.output_bytes}) {
      *amount = even_share(*amount, index, pieces);
    }
    return work;
  }

  const Program& program_;
  const Hardware& hardware_;
  const std::function<void(const Task&)>& visit_;
  std::vector<std::vector<const Transfer*>> transfers_;  ///< By step.
};

}  // namespace

void walk_program(const Program& program, const Hardware& hardware, const std::function<void(const Task&)>& visit) {
  Walker(program, hardware, visit).run();
}

}  // namespace ledge::systemc
