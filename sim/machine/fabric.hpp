#pragma once

#include "sim/machine/data_path.hpp"
#include "sim/machine/queues.hpp"
#include "sim/machine/sram.hpp"
#include "sim/machine/tile_runner.hpp"

namespace ledge::machine {

/// What the units of one chip have in common.
struct Fabric {
  const Program& program;
  const Hardware& hardware;
  Queues queues;
  Srams srams;
  DataPath* data = nullptr;
  std::function<Cycles(const Command&)> host_cycles;  ///< Of a `call` or a `host` command.
  std::function<void()> on_progress;                  ///< A command has ended, so others may be ready.
  /// By step. The inner levels take the same time for equal shares, and are run once for each.
  std::vector<std::vector<std::pair<TileShare, TileRun>>> known_tiles{program.steps.size()};
};

}  // namespace ledge::machine
