#include "analysis/bound.hpp"

#include <algorithm>

#include "program/cost/array_work.hpp"
#include "program/cost/link.hpp"

namespace ledge {

BusyTimes busy_times(const Evaluation& evaluation) {
  const Program& program = evaluation.program;
  const Channels channels(*evaluation.hardware, program.link_per_operand);
  ByOperand<double> seconds{};  // By channel.
  for (const Transfer& transfer : program.transfers) {
    if (!transfer.crosses_link() || transfer.timing == Timing::first_inference) continue;
    const Step& step = program.steps[transfer.step];
    const Channel& channel = channel_of(transfer, step, channels);
    if (const double rate = channel.bytes_per_second(transfer.is_store()); rate > 0)
      seconds[channel.id] += real(transfer.bytes) * step.repeats / rate;
  }
  return {checked_round(std::ranges::max(seconds) * 1e9), evaluation.estimate.compute_time};
}

}  // namespace ledge
