#include "sweeps/run/points.hpp"

#include <algorithm>
#include <cstring>

#include "sim/run_watch.hpp"
#include "support/system.hpp"
#include "sweeps/run/row_evaluator.hpp"
#include "sweeps/threads/parallel.hpp"

namespace ledge {
namespace {

// A chunk also evaluates the point before it, to find a cliff there, so long chunks waste less. Short ones let the
// cores finish together.
constexpr std::int64_t kLongestChunk = 128;
constexpr std::int64_t kLongestSystemcChunk = 8;
constexpr std::int64_t kChunksPerWorker = 16;

/// Fewer rows than points, if the sweep is cancelled.
std::vector<Row> evaluate_chunk(RowEvaluator& evaluator, PointRange chunk, const std::function<bool()>& cancelled) {
  std::vector<Row> rows;
  rows.reserve(chunk.size());
  for (PointId point = chunk.first; point < chunk.end && !(cancelled && cancelled()); ++point) {
    evaluator.visit(point, rows.emplace_back());
  }
  return rows;
}

/// SystemC's kernel is not thread-safe. The rows come back as their figures, each followed by its error and a 0.
std::vector<Row> evaluate_in_child_process(const Space& space, PointRange chunk,
                                           const std::function<bool()>& cancelled) {
  static_assert(std::is_trivially_copyable_v<RowFigures>);
  const auto work = [&] {
    const RunWatch unwatched({}, {});  // The parent shows the progress, and stops this process.
    RowEvaluator evaluator(space);
    std::string packed;
    for (const Row& row : evaluate_chunk(evaluator, chunk, {})) {
      const RowFigures figures = row;
      packed.append(reinterpret_cast<const char*>(&figures), sizeof figures).append(row.error.c_str()).push_back('\0');
    }
    return packed;
  };
  const std::string bytes = run_isolated(work, cancelled);
  std::vector<Row> rows;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(RowFigures) + rows.back().error.size() + 1) {
    RowFigures figures;
    std::memcpy(&figures, &bytes[at], sizeof figures);
    rows.push_back({figures, &bytes[at + sizeof figures]});
  }
  return rows;
}

}  // namespace

void run_points(const Space& space, PointRange range, int jobs, const std::function<bool()>& cancelled,
                const RowSink& sink, bool keep_shares) {
  const int workers = worker_count(jobs);
  const bool isolated = space.options().engine == Engine::systemc;
  const std::int64_t length = std::clamp<std::int64_t>(range.size() / (workers * kChunksPerWorker), 1,
                                                       isolated ? kLongestSystemcChunk : kLongestChunk);
  std::vector<std::optional<RowEvaluator>> evaluators(workers);
  parallel_for((range.size() + length - 1) / length, workers, [&](std::int64_t index, int worker) -> InOrder {
    const PointId first = range.first + index * length;
    const PointRange chunk{first, std::min(first + length, range.end)};
    std::vector<Row> rows;
    if (!isolated) {
      std::optional<RowEvaluator>& evaluator = evaluators[worker];
      rows = evaluate_chunk(evaluator ? *evaluator : evaluator.emplace(space, keep_shares), chunk, cancelled);
    } else if (!(cancelled && cancelled())) {
      rows = evaluate_in_child_process(space, chunk, cancelled);
    }
    return [&sink, chunk, done = std::move(rows)] {
      sink(done);
      return std::ssize(done) == chunk.size();
    };
  });
}

}  // namespace ledge
