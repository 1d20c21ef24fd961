#include "sim/machine/run_alone.hpp"

#include <set>
#include <stdexcept>

#include "sim/machine/machine.hpp"
#include "sim/machine/off_chip_memory.hpp"
#include "sim/run_watch.hpp"

namespace ledge::machine {

Cycles run_alone(const Program& program, const Hardware& hardware, const CommandSource& commands, DataPath& data,
                 std::span<std::byte> off_chip) {
  OffChipModel memory(program, hardware, off_chip);
  Machine chip(program, hardware, commands, memory, {.data = &data, .on_end = [](const Job&) { RunWatch::poll(); }});
  const std::vector<Unit*> units = chip.units();
  Cycles now = 0;
  std::set<std::pair<Cycles, std::size_t>> agenda;
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i]->wake = [&, i] { agenda.emplace(now, i); };
    units[i]->wake();
  }
  while (!chip.done()) {
    if (agenda.empty()) throw std::logic_error("the chip stopped with commands left");
    const auto [cycle, i] = agenda.extract(agenda.begin()).value();
    now = cycle;
    if (const Cycles next = units[i]->advance(now); next != kNever) agenda.emplace(next, i);
  }
  return now;
}

}  // namespace ledge::machine
