#include "report/words/designs.hpp"

#include <algorithm>

#include "report/words/sweep.hpp"
#include "support/text.hpp"

namespace ledge {

std::vector<std::string> design_notes(const Sweep& sweep, const SweepResult& result) {
  const Space& space = sweep.space;
  const DesignResult& designs = result.designs;
  std::string calls;
  for (std::size_t model = 0; model < space.rates().size(); ++model) {
    calls += fmt::format("{}{:g} of {}", model == 0 ? "" : ", ", space.rates()[model],
                         space.axes()[0].label(static_cast<std::int64_t>(model)));
  }
  std::vector<std::string> notes{fmt::format("Each design serves these calls a second: {}. Feasible: {} of {}.", calls,
                                             format_count(std::ranges::count(designs.all, true, &Design::feasible)),
                                             counted(std::ssize(designs.all), "design"))};
  if (designs.overloaded > 0) {
    notes.push_back(fmt::format("{} cannot keep up: the calls of one second take longer than that.",
                                counted(designs.overloaded, "design")));
  }
  if (const std::int64_t missing = space.designs() - std::ssize(designs.all); missing > 0) {
    notes.push_back(fmt::format("Left out for want of a model's point: {}.{}", counted(missing, "design"),
                                sweep.shard ? " Merge the shards, and sweep that file with --resume." : ""));
  }
  if (designs.counts_on_kept_weights) {
    notes.emplace_back(
        "Each model is timed with its own weights kept on chip. Models that take turns must share that memory or "
        "load it again, which is not counted.");
  }
  return notes;
}

}  // namespace ledge
