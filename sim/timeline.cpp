#include "sim/timeline.hpp"

#include <algorithm>

#include "sim/event_engine.hpp"

namespace ledge {
namespace {

using machine::CommandKind;
using machine::Queue;

class TimelineRecorder {
 public:
  explicit TimelineRecorder(const Program& program) : program_(program) {}

  void record(const machine::Job& job) {
    const machine::Command& command = job.command;
    const LayerId layer = program_.steps[command.step].layer;
    Cycles start = job.end - job.exposed;
    if (command.kind == CommandKind::call || command.kind == CommandKind::host) {
      const Rule rule = command.kind == CommandKind::call ? Rule::call_overhead : Rule::host_compute;
      return add({Track::host, SpanKind::host, rule, {}, layer, start, job.end});
    }
    if (command.queue != Queue::compute) {
      add_transfer(job, layer);
      if (is_around_call(command.transfer->timing)) return;
    }
    extend_layer(layer, start, job.end);
    // Conflicts are spread over the compute; they are drawn together at its end.
    const JobCycles cycles = cycles_of(job);
    const auto add_next = [&](SpanKind kind, Rule rule, StallCause cause, Cycles length) {
      add({Track::array, kind, rule, cause, layer, start, start + length});
      start += length;
    };
    add_next(SpanKind::compute, Rule::compute, {}, cycles.working);
    for (const StallCause cause : {StallCause::link_bandwidth, StallCause::bank_conflict, StallCause::link_latency})
      add_next(SpanKind::stall, command.rule, cause, cycles.stalls[slot(cause)]);
  }

  Timeline take() {
    timeline_.spans.insert(timeline_.spans.end(), layers_.begin(), layers_.end());
    return std::move(timeline_);
  }

 private:
  void add(const Span& span) {
    if (span.start == span.end) return;
    timeline_.truncated = timeline_.spans.size() == Timeline::kMostSpans;
    if (!timeline_.truncated) timeline_.spans.push_back(span);
  }

  /// Spans of one track may not overlap, so a transfer is drawn from the end of the one before it.
  void add_transfer(const machine::Job& job, LayerId layer) {
    constexpr machine::ByQueue<Track> kTracks{Track::input_loads, Track::weight_loads, Track::output_loads,
                                              Track::array, Track::stores};
    const std::size_t queue = slot(job.command.queue);
    const Cycles start = std::max(job.start, std::exchange(queue_ends_[queue], job.end));
    add({kTracks[queue], SpanKind::transfer, job.command.rule, {}, layer, start, job.end, job.command.bytes});
  }

  void extend_layer(LayerId layer, Cycles start, Cycles end) {
    if (start == end) return;
    if (!layers_.empty() && layers_.back().layer == layer) {
      layers_.back().end = end;
    } else if (layers_.size() < Timeline::kMostSpans) {
      layers_.push_back({Track::layers, SpanKind::layer, Rule::compute, {}, layer, start, end});
    }
  }

  const Program& program_;
  Timeline timeline_;
  std::vector<Span> layers_;
  machine::ByQueue<Cycles> queue_ends_{};
};

}  // namespace

Timeline record_timeline(const Program& program, const Hardware& hardware) {
  TimelineRecorder recorder(program);
  run_events(program, hardware, [&recorder](const machine::Job& job) { recorder.record(job); });
  return recorder.take();
}

}  // namespace ledge
