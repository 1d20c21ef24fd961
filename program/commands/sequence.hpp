// Commands that are made and not yet handed out, with the waits between their queues.
#pragma once

#include <utility>

#include "program/commands/command.hpp"

namespace ledge::machine {

/// By queue: how many of its commands.
using Counts = ByQueue<std::int64_t>;

inline void raise_to(Counts& counts, Queue queue, std::int64_t count) {
  counts[slot(queue)] = std::max(counts[slot(queue)], count);
}

class Sequence {
 public:
  /// Adds a command that starts once so many have ended, behind a wait unless its queue has waited for them already.
  /// The reference holds until the next is added.
  Command& add(CommandKind kind, Queue queue, StepId step, Rule rule, const Counts& after) {
    Counts& waited = waited_[slot(queue)];
    if (!std::ranges::equal(after, waited, std::less_equal())) {
      for (std::size_t i = 0; i < kQueueCount; ++i) waited[i] = std::max(waited[i], after[i]);
      blank(CommandKind::wait, queue, step, rule).after = waited;
    }
    ++given_[slot(queue)];
    return blank(kind, queue, step, rule);
  }

  const Counts& given() const { return given_; }
  std::int64_t given(Queue queue) const { return given_[slot(queue)]; }

  /// What has ended by the time that the latest compute may start.
  Counts before_last_compute() const {
    Counts counts = waited_[slot(Queue::compute)];
    raise_to(counts, Queue::compute, given(Queue::compute) - 1);
    return counts;
  }

  bool take(Command& command) {
    if (taken_ == made_) {
      taken_ = made_ = 0;
      return false;
    }
    command = commands_[taken_++];
    return true;
  }

 private:
  Command& blank(CommandKind kind, Queue queue, StepId step, Rule rule) {
    if (made_ == commands_.size()) commands_.emplace_back();
    Command& command = commands_[made_++];
    std::vector<Block> blocks = std::move(command.blocks);  // For its storage.
    blocks.clear();
    command = {.kind = kind, .queue = queue, .step = step, .rule = rule, .blocks = std::move(blocks)};
    return command;
  }

  std::vector<Command> commands_;
  std::size_t made_ = 0;
  std::size_t taken_ = 0;
  Counts given_{};
  ByQueue<Counts> waited_{};
};

}  // namespace ledge::machine
