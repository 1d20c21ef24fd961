#pragma once

#include <deque>
#include <memory>

#include "program/commands/command.hpp"

namespace ledge::machine {

/// A command on its way through the chip.
struct Job {
  Command command;
  ByQueue<std::int64_t> after{};  ///< From the waits before it.
  std::int64_t number = 0;        ///< In the whole stream.
  Cycles start = 0;
  Cycles end = 0;
  std::int64_t pending = 0;  ///< Requests without an answer, or cores that have not finished.
  Cycles busy = 0;           ///< Of the busiest core.
  Cycles conflicts = 0;      ///< By which memories on chip held a transfer up.
  Cycles latency = 0;        ///< At the end of a transfer, in which its channel stood idle.
  /// The cycles up to `end` that are owed to this job: all in which it ran, but those that a compute or an earlier
  /// end has claimed. Over all jobs they add up to the length of the run.
  Cycles exposed = 0;
  std::vector<std::byte> rows;  ///< Of a transfer that carries data, one after another.
};

/// The chip's command queues. They fetch a little ahead, and hand out each command once its waits are over.
class Queues {
 public:
  /// `on_end` gets each job as it ends.
  Queues(CommandSource source, std::function<void(const Job&)> on_end);

  /// The job of this index in its queue, or null if it may not start yet.
  Job* ready(Queue queue, std::int64_t index);
  /// The first job of the queue that has started and not ended, or null.
  Job* oldest(Queue queue);

  void start(Job& job, Cycles now);
  /// Ends the oldest job of the queue.
  void finish(Queue queue, Cycles now);

  std::int64_t started(Queue queue) const { return started_[slot(queue)]; }
  bool empty() const { return held_ == 0; }

 private:
  void fetch();

  CommandSource source_;
  std::function<void(const Job&)> on_end_;
  ByQueue<std::deque<std::unique_ptr<Job>>> jobs_;
  std::vector<std::unique_ptr<Job>> spare_;
  ByQueue<ByQueue<std::int64_t>> waits_{};
  ByQueue<std::int64_t> started_{};
  ByQueue<std::int64_t> ended_{};
  std::int64_t fetched_ = 0;
  std::size_t held_ = 0;
  bool exhausted_ = false;
  Cycles claimed_until_ = 0;
};

}  // namespace ledge::machine
