#include "sweeps/sweep.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "sweeps/space/plan_file.hpp"
#include "sweeps/stored/csv_file.hpp"

namespace ledge {
namespace {

/// Constraints need no such check: they are part of the sweep's id.
void check_goals_are_stored(const Criteria& criteria, const Release& release, const std::string& csv, bool has_rates) {
  if (has_rates && std::ranges::count(release.metrics, "leakage", &Metric::name) == 0) {
    throw InputError("{}: was begun by ledge {}, which did not store leakage; drop --rates, or drop --resume", csv,
                     release.version);
  }
  for (const Goal& goal : criteria.goals) {
    const Metric* const metric = goal.quantity.metric();
    if (metric == nullptr || std::ranges::count(release.metrics, metric->name, &Metric::name) > 0) continue;
    throw InputError("{}: was begun by ledge {}, which did not store {}; drop that from --pareto, or drop --resume",
                     csv, release.version, metric->name);
  }
}

}  // namespace

Shard parse_shard(std::string_view text) {
  constexpr std::int64_t kMostShards = 1'000'000;
  const std::vector<std::string_view> parts = split(text, "/");
  const Shard shard{to_integer(parts.front()).value_or(-1), to_integer(parts.back()).value_or(0)};
  if (parts.size() != 2 || shard.index < 0 || shard.index >= shard.count || shard.count > kMostShards) {
    throw InputError("--shard {}: write I/N, with I from 0 to N - 1 and N at most {}", text, kMostShards);
  }
  return shard;
}

Sweep::Sweep(const SweepRequest& request, Release running)
    : flags(request.plan.empty() ? request : with_plan(request, request.request.loader->text(request.plan))),
      shard(flags.shard.empty() ? std::nullopt : std::optional(parse_shard(flags.shard))),
      space(flags.request, flags.rates),
      criteria(flags.where, flags.pareto, space, running.metrics),
      range(shard.value_or(Shard{}).range(space.size())),
      release(running) {
  if (!flags.resume) return;
  if (flags.csv.empty()) throw InputError("--resume goes on with a file; name it with --csv");
  if (began_file(SweepCsv(*this, running), flags.csv)) return;
  for (const Release& earlier : earlier_releases()) {
    if (!began_file(SweepCsv(*this, earlier), flags.csv)) continue;
    check_goals_are_stored(criteria, earlier, flags.csv, !flags.rates.empty());
    release = earlier;
    resumes_earlier_release = true;
    return;
  }
}

}  // namespace ledge
