#pragma once

#include <optional>

#include "cli/command_line.hpp"
#include "cli/interrupts.hpp"
#include "cli/progress_line.hpp"
#include "sim/run_watch.hpp"

namespace ledge {

/// Follows a command's simulations. During one, Ctrl-C stops it tidily; at other times, it ends the process as usual.
class ConsoleWatch {
 public:
  ConsoleWatch(const Session& session, const Console& console)
      : session_(session),
        console_(console),
        watch_([this] { return session_.cancelled ? session_.cancelled() : interrupts_ && Interrupts::received(); },
               [this](std::int64_t done, std::int64_t total) { follow(done, total); }) {}

 private:
  void follow(std::int64_t done, std::int64_t total) {
    if (!interrupts_ && !session_.cancelled) interrupts_.emplace();
    if (!line_ && console_.err_is_terminal) line_.emplace(console_.err, "tiles");
    if (line_) line_->show(done, total);
    if (done < total) return;
    RunWatch::poll();
    line_.reset();
    interrupts_.reset();
  }

  const Session& session_;
  const Console& console_;
  std::optional<Interrupts> interrupts_;
  std::optional<ProgressLine> line_;
  RunWatch watch_;
};

}  // namespace ledge
