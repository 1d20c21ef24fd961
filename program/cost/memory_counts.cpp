#include "program/cost/memory_counts.hpp"

#include "program/cost/level_traffic.hpp"

namespace ledge {
namespace {

void add(const MemoryCount& more, double times, std::vector<MemoryCount>& counts) {
  auto sum = std::ranges::find_if(
      counts, [&](const MemoryCount& other) { return other.memory == more.memory && other.operand == more.operand; });
  if (sum == counts.end()) sum = counts.insert(sum, {more.memory, more.operand});
  sum->reads += times * more.reads;
  sum->fills += times * more.fills;
  sum->updates += times * more.updates;
}

void count_step(const Program& program, const Step& step, const LinkElements& link, const Hardware& hardware,
                std::vector<MemoryCount>& counts) {
  for (const Operand operand : kOperands) {
    const double stored = operand == Operand::outputs ? link.stored : 0;
    if (step.uses[slot(operand)].share > 0)
      add({kOffChip, operand, link.loaded[slot(operand)], 0, stored}, step.repeats, counts);
  }
  bool first = true;
  for (const Band& band : program.bands_of(step)) {
    if (band.nest.rows == 0) continue;
    LevelTraffic traffic(band.nest, program.levels_of(step), step.array, step.uses, hardware);
    // The counts add up, so one band may stand for all that the link moves.
    LinkElements share;
    for (std::size_t i = 0; first && i < kOperands.size(); ++i) share.loaded[i] = link.loaded[i] / real(band.count);
    traffic.set_link(share);
    first = false;
    for (std::size_t level = 0; level < traffic.levels().size(); ++level) {
      for (const Operand operand : kOperands) {
        const auto held = std::ranges::find(traffic.holdings(operand), level, &Holding::level);
        if (held == traffic.holdings(operand).end()) continue;
        add({held->memory, operand, held->reads, held->fills, held->updates}, real(band.count) * step.repeats, counts);
      }
    }
  }
}

}  // namespace

std::vector<std::vector<MemoryCount>> memory_counts(const Program& program, const Hardware& hardware) {
  std::vector<LinkElements> links(program.steps.size());
  for (const Transfer& transfer : program.transfers) {
    if (transfer.timing != Timing::first_inference) links[transfer.step].add(transfer, 1);
  }
  std::vector<std::vector<MemoryCount>> counts(program.placements.size());
  for (std::size_t id = 0; id < program.steps.size(); ++id) {
    const Step& step = program.steps[id];
    if (step.bands.count == 0) continue;
    count_step(program, step, links[id], hardware, counts[step.layer]);
  }
  return counts;
}

}  // namespace ledge
