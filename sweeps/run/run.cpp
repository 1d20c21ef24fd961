#include "sweeps/run/run.hpp"

#include "sweeps/run/points.hpp"
#include "sweeps/stored/csv_file.hpp"

namespace ledge {
namespace {

/// Looking for the nearest sizes that work is too slow for every row, so only a single evaluation does it.
void add_nearest_sizes(const Space& space, Row& row) {
  try {
    space.evaluate_at(row.point);
  } catch (const InputError& error) {
    row.error = error.what();
  }
}

}  // namespace

SweepResult run_sweep(const Sweep& sweep, const SweepControl& control) {
  std::optional<SweepCsv> table;
  std::optional<SweepCsvFile> file;
  if (!sweep.flags.csv.empty()) file.emplace(table.emplace(sweep), sweep.flags.csv, sweep.flags.resume);

  ResultCollector collector(sweep.space, sweep.criteria, control.keep_cliffs);
  PointId next = sweep.range.first;
  const RowSink collect = [&](std::span<const Row> rows) {
    for (const Row& row : rows) collector.add(row);
    if (control.rows) control.rows(rows);
    next += std::ssize(rows);
    if (control.progress) control.progress(next - sweep.range.first, sweep.range.size());
  };
  if (file) file->replay(collect);
  const RowSink store = [&](std::span<const Row> rows) {
    if (file) file->append(rows);
    collect(rows);
  };
  run_points(sweep.space, {next, sweep.range.end}, sweep.flags.jobs, control.cancelled, store, control.keep_shares);

  SweepResult result = collector.finish();
  result.complete = next == sweep.range.end;
  if (result.errors.count > 0) add_nearest_sizes(sweep.space, result.errors.first);
  return result;
}

Explanation explain(const Space& space, const PlacedCliff& cliff) {
  return space.explain_between(cliff.cliff.from, cliff.point);
}

}  // namespace ledge
