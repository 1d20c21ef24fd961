#include "sim/machine/machine.hpp"

namespace ledge::machine {

Machine::Machine(const Program& program, const Hardware& hardware, CommandSource commands, Bus& bus,
                 Surroundings around)
    : fabric_{program,         hardware,    Queues(std::move(commands), std::move(around.on_end)),
              Srams(hardware), around.data, std::move(around.host_cycles)},
      dma_(fabric_, bus) {
  for (std::int64_t index = 0; index < hardware.grid.cores(); ++index) cores_.emplace_back(fabric_, index);
  fabric_.on_progress = [this] {
    dma_.wake();
    for (Core& core : cores_) {
      if (core.can_start()) core.wake();
    }
  };
}

std::vector<Unit*> Machine::units() {
  std::vector<Unit*> all{&dma_};
  for (Core& core : cores_) all.push_back(&core);
  return all;
}

}  // namespace ledge::machine
