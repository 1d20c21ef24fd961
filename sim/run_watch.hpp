#pragma once

#include <cstdint>
#include <exception>
#include <functional>

namespace ledge {

/// Thrown out of a simulation that was asked to stop.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

/// While one lives, the simulations on its thread report their progress to it, and ask it whether to stop.
class RunWatch {
 public:
  using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

  /// Either may be empty.
  RunWatch(std::function<bool()> cancelled, Progress progress);
  ~RunWatch();
  RunWatch(const RunWatch&) = delete;
  RunWatch& operator=(const RunWatch&) = delete;

  /// Throws Interrupted if the run is to stop.
  static void poll();
  /// In tiles. It polls too.
  static void report(std::int64_t done, std::int64_t total);

 private:
  std::function<bool()> cancelled_;
  Progress progress_;
  RunWatch* outer_;
};

}  // namespace ledge
