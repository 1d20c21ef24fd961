#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "analysis/request.hpp"
#include "support/output.hpp"

namespace ledge {

enum class ReportFormat : std::uint8_t { text, json };

/// The values are the command line's exit codes.
enum class Status : int { done = 0, check_failed = 1, bad_input = 2, internal_error = 3, interrupted = 130 };

/// How a command ended. For bad input it throws InputError instead.
struct Outcome {
  Status status = Status::done;
  std::vector<std::string> messages;  ///< What the report does not say, such as each gate that was broken.

  static Outcome of_check(bool passed) { return {passed ? Status::done : Status::check_failed}; }
};

/// All that a command needs from a front, for one run. Make it and use it on one thread, where it keeps every output
/// from replacing a file that the run reads.
class Session {
 public:
  /// The report goes to `out`. Text for a person that must stay out of a redirected report goes to `log`.
  Session(std::ostream& out, std::ostream& log, ReportFormat format);
  /// One that reports nothing.
  Session() : files_(nowhere_), log_(nowhere_) {}

  /// Finds the inputs, and raises every warning. A front sets its `on_warning`, and gives it what it holds in memory.
  Loader& loader() { return *loader_; }
  const Loader& loader() const { return *loader_; }
  /// Makes `request` load through this session. Every command does so first.
  void attach(Request& request) { request.loader = loader_; }
  const std::vector<std::filesystem::path>& files_read() const { return files_.inputs(); }

  bool wants_json() const { return format_ == ReportFormat::json; }
  std::ostream& out() { return files_.report(); }
  std::ostream& log() { return log_; }

  /// Set by the explorer. `explain`, which writes no page, then reports the data that its view is drawn from.
  bool wants_page_data = false;

  // For a long command. Each may be empty, and may be called on any thread.
  std::function<bool()> cancelled;
  std::function<void(std::int64_t done, std::int64_t total)> progress;

 private:
  std::ostream nowhere_{nullptr};
  RunFiles files_;
  std::ostream& log_;
  ReportFormat format_ = ReportFormat::text;
  std::shared_ptr<Loader> loader_ = std::make_shared<Loader>();
};

}  // namespace ledge
