#pragma once

#include <fmt/format.h>

#include <chrono>
#include <ostream>

#include "support/units.hpp"

namespace ledge {

/// One line that rewrites itself, and is gone at the end.
class ProgressLine {
 public:
  /// `things` are what it counts.
  ProgressLine(std::ostream& terminal, std::string_view things) : terminal_(terminal), things_(things) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void show(std::int64_t done, std::int64_t total) {
    using namespace std::chrono_literals;
    if (done == total) return erase();
    const Clock::time_point now = Clock::now();
    if (now - shown_ <= 200ms || done == 0) return;
    const double left = (now - start_) / 1.0s * static_cast<double>(total - done) / static_cast<double>(done);
    terminal_ << fmt::format("\r{} of {} {}, about {:.0f} s left\x1b[K", format_count(done), format_count(total),
                             things_, left)
              << std::flush;
    shown_ = now;
    visible_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void erase() {
    if (visible_) terminal_ << "\r\x1b[K" << std::flush;
    visible_ = false;
  }

  std::ostream& terminal_;
  std::string_view things_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
  bool visible_ = false;
};

}  // namespace ledge
