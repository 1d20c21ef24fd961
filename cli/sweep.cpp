// The flags of `sweep`, and what only a terminal needs of it: signals and a progress line.
#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>

#include "cli/command.hpp"

namespace ledge {
namespace {

/// While one lives, Ctrl-C or a scheduler's SIGTERM asks the sweep to stop, and a third one ends the process.
class Interrupts {
 public:
  Interrupts() {
    received_ = 0;
    on_interrupt_ = std::signal(SIGINT, receive);
    on_terminate_ = std::signal(SIGTERM, receive);
  }
  Interrupts(const Interrupts&) = delete;
  ~Interrupts() {
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGTERM, on_terminate_);
  }

  static bool received() { return received_ > 0; }

 private:
  static void receive(int signal) {
    // `timeout` signals both the process and its group, so a second signal need not be a second request.
    std::signal(signal, ++received_ < 2 ? receive : SIG_DFL);
  }

  static inline std::atomic<int> received_;
  void (*on_interrupt_)(int);
  void (*on_terminate_)(int);
};

/// One line that rewrites itself, and is gone at the end.
class ProgressLine {
 public:
  explicit ProgressLine(std::ostream& terminal) : terminal_(terminal) {}

  void operator()(std::int64_t done, std::int64_t total) {
    using namespace std::chrono_literals;
    const Clock::time_point now = Clock::now();
    if (done == total || Interrupts::received()) {
      if (shown_ != start_) terminal_ << "\r\x1b[K" << std::flush;
    } else if (now - shown_ > 200ms && done > 0) {
      const double left = (now - start_) / 1.0s * static_cast<double>(total - done) / static_cast<double>(done);
      terminal_ << fmt::format("\r{} of {} points, about {:.0f} s left\x1b[K", format_count(done), format_count(total),
                               left)
                << std::flush;
      shown_ = now;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream& terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

Outcome sweep_on_console(SweepTask task, Session& session, const Console& console) {
  task.chart = console.out_is_terminal;
  std::optional<Interrupts> interrupts;
  if (!session.cancelled) {
    interrupts.emplace();
    session.cancelled = Interrupts::received;
  }
  const bool rows_on_screen = console.out_is_terminal && (session.wants_json() || task.csv == "-");
  if (console.err_is_terminal && !rows_on_screen) session.progress = ProgressLine(console.err);
  return perform(std::move(task), session);
}

/// In a sweep these flags take several values.
void allow_ranges(Options& options) {
  for (Option& option : options) {
    const std::string& name = option.names;
    if (name == "--width" || name == "--height" || name == "--size" || name == "--batch")
      option.value_name = "A:B[:STEP],...";
    if (name == "--dim") option.value_name = "NAME=A:B[:STEP]";
    if (name == "--set") option.value_name = "KEY=V1,V2,...";
  }
}

}  // namespace

Command sweep_command() {
  const auto task = std::make_shared<SweepTask>();
  Options shared = request_options(task->request);
  allow_ranges(shared);
  const Options own{
      {"--plan", &task->plan, "FILE", "A YAML file of axes; flags overrule it"},
      {"--where", &task->where, "'METRIC<=LIMIT'", "A constraint on the best points and the front"},
      {"--pareto", &task->pareto, "METRIC,...", "List the Pareto front of these metrics"},
      {"--rates", &task->rates, "N,N...", "Each model's calls a second, to choose one chip for all of them"},
      json_option(),
      {"--csv", &task->csv, "FILE", "Write every row as it comes; - is the standard output"},
      html_option(task->html),
      {"--resume", &task->resume, "", "Keep the rows that the CSV file has, and add the rest"},
      {"--shard", &task->shard, "I/N", "Run one of N parts, counting from 0; `ledge merge` joins them"},
      {"-j,--jobs", &task->jobs, "N", "Cores to use (default: all)"},
  };
  return {"sweep", "Run many sizes and configs, and find the cliffs",
          "ledge sweep text_reader --width 32:5000 --csv widths.csv --html widths.html", shared + own,
          [task](Session& session, const Console& console) { return sweep_on_console(*task, session, console); }};
}

}  // namespace ledge
