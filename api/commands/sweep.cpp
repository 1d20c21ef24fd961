#include "report/sweep.hpp"

#include "api/commands.hpp"
#include "support/text.hpp"
#include "sweeps/run/run.hpp"

namespace ledge {
namespace {

int parse_jobs(const std::string& text) {
  constexpr std::int64_t kMostJobs = 65'536;
  const std::int64_t jobs = text.empty() ? 0 : to_integer(text).value_or(-1);
  if (jobs < 0 || jobs > kMostJobs) throw InputError("--jobs {}: give a number of cores, or 0 for all", text);
  return static_cast<int>(jobs);
}

}  // namespace

Outcome perform(SweepTask task, Session& session) {
  session.attach(task.request);
  SweepFormat format = session.wants_json() ? SweepFormat::json : SweepFormat::text;
  if (task.csv == "-") {
    RunFiles::reserve_standard_output("--csv -");
    format = SweepFormat::csv;
    task.csv.clear();
  }
  const Sweep sweep({.request = task.request,
                     .where = task.where,
                     .pareto = task.pareto,
                     .rates = task.rates,
                     .plan = task.plan,
                     .shard = task.shard,
                     .jobs = parse_jobs(task.jobs),
                     .csv = task.csv,
                     .resume = task.resume});
  Output html(task.html);
  SweepReport report(sweep, {format, task.chart, !task.html.empty()}, session.out());
  const SweepResult result = run_sweep(sweep, {.cancelled = session.cancelled,
                                               .progress = session.progress,
                                               .rows = [&report](std::span<const Row> rows) { report.add(rows); },
                                               .keep_cliffs = report.lists_cliffs(),
                                               .keep_shares = report.wants_shares()});

  // A cancelled sweep still finishes every report, with the points that it has.
  for (const PlacedCliff& cliff : report.cliffs_to_explain(result)) report.add(cliff, explain(sweep.space, cliff));
  report.finish(result);
  if (html) html.write(report.page(result));
  if (result.complete) return {};
  return {Status::interrupted,
          {task.csv.empty() ? "interrupted" : "interrupted; the same command with --resume finishes it"}};
}

}  // namespace ledge
