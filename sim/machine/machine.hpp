#pragma once

#include <deque>

#include "sim/machine/core.hpp"
#include "sim/machine/dma.hpp"

namespace ledge::machine {

/// What surrounds the chip in one run. Each may be left out.
struct Surroundings {
  DataPath* data = nullptr;
  std::function<Cycles(const Command&)> host_cycles;  ///< Of a `call` or a `host` command.
  std::function<void(const Job&)> on_end;
};

/// The chip, for one run through a stream of commands. The arguments must outlive it.
class Machine final : public Chip {
 public:
  Machine(const Program& program, const Hardware& hardware, CommandSource commands, Bus& bus, Surroundings around);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  std::vector<Unit*> units() override;
  void answer(const Request& request, Cycles done) override { dma_.answer(request, done); }
  bool done() const override { return fabric_.queues.empty(); }

 private:
  Fabric fabric_;
  DmaEngine dma_;
  std::deque<Core> cores_;
};

}  // namespace ledge::machine
