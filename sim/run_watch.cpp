#include "sim/run_watch.hpp"

#include <utility>

namespace ledge {
namespace {

thread_local RunWatch* current_watch = nullptr;

}  // namespace

RunWatch::RunWatch(std::function<bool()> cancelled, Progress progress)
    : cancelled_(std::move(cancelled)), progress_(std::move(progress)), outer_(std::exchange(current_watch, this)) {}

RunWatch::~RunWatch() { current_watch = outer_; }

void RunWatch::poll() {
  if (current_watch != nullptr && current_watch->cancelled_ && current_watch->cancelled_()) throw Interrupted();
}

void RunWatch::report(std::int64_t done, std::int64_t total) {
  if (current_watch != nullptr && current_watch->progress_) current_watch->progress_(done, total);
  poll();
}

}  // namespace ledge
