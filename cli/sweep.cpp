// The flags of `sweep`, and what only a terminal needs of it: signals and a progress line.
#include <optional>

#include "cli/command.hpp"
#include "cli/interrupts.hpp"
#include "cli/progress_line.hpp"

namespace ledge {
namespace {

Outcome sweep_on_console(SweepTask task, Session& session, const Console& console) {
  task.chart = console.out_is_terminal;
  std::optional<Interrupts> interrupts;
  if (!session.cancelled) {
    interrupts.emplace();
    session.cancelled = Interrupts::received;
  }
  const bool rows_on_screen = console.out_is_terminal && (session.wants_json() || task.csv == "-");
  ProgressLine line(console.err, "points");
  if (console.err_is_terminal && !rows_on_screen)
    session.progress = [&line](std::int64_t done, std::int64_t total) { line.show(done, total); };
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
