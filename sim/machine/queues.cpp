#include "sim/machine/queues.hpp"

#include <algorithm>

namespace ledge::machine {
namespace {

/// Deep enough that no unit idles for want of a command.
constexpr std::size_t kQueuedJobs = 256;

}  // namespace

Queues::Queues(CommandSource source, std::function<void(const Job&)> on_end)
    : source_(std::move(source)), on_end_(std::move(on_end)) {
  fetch();
}

void Queues::fetch() {
  while (!exhausted_ && held_ < kQueuedJobs) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Job>());
    Job& job = *spare_.back();
    exhausted_ = !source_(job.command);
    if (exhausted_) return;
    const std::size_t queue = slot(job.command.queue);
    ByQueue<std::int64_t>& waits = waits_[queue];
    if (job.command.kind == CommandKind::wait) {
      for (std::size_t other = 0; other < kQueueCount; ++other)
        waits[other] = std::max(waits[other], job.command.after[other]);
      continue;
    }
    job.after = waits;
    job.number = fetched_++;
    job.end = job.pending = job.busy = job.conflicts = job.latency = job.exposed = 0;
    jobs_[queue].push_back(std::move(spare_.back()));
    spare_.pop_back();
    ++held_;
  }
}

Job* Queues::ready(Queue queue, std::int64_t index) {
  const auto& jobs = jobs_[slot(queue)];
  const std::int64_t place = index - ended_[slot(queue)];
  if (place >= std::ssize(jobs)) return nullptr;
  Job* const job = jobs[place].get();
  return std::ranges::equal(job->after, ended_, std::less_equal()) ? job : nullptr;
}

Job* Queues::oldest(Queue queue) {
  return started_[slot(queue)] > ended_[slot(queue)] ? jobs_[slot(queue)].front().get() : nullptr;
}

void Queues::start(Job& job, Cycles now) {
  job.start = now;
  ++started_[slot(job.command.queue)];
}

void Queues::finish(Queue queue, Cycles now) {
  auto& jobs = jobs_[slot(queue)];
  Job& job = *jobs.front();
  job.end = now;
  if (queue == Queue::compute || oldest(Queue::compute) == nullptr) {
    job.exposed = now - claimed_until_;
    claimed_until_ = now;
  }
  ++ended_[slot(queue)];
  if (on_end_) on_end_(job);
  spare_.push_back(std::move(jobs.front()));
  jobs.pop_front();
  --held_;
  fetch();
}

}  // namespace ledge::machine
