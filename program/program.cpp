#include "program/program.hpp"

namespace ledge {

void Program::clear() {
  placements.clear();
  steps.clear();
  operands.clear();
  buffers.clear();
  stages.clear();
  transfers.clear();
  decisions.clear();
  ledger.clear();
  verdict = {};
  subgraphs = 0;
  cache_used_bytes = 0;
  cache_remaining_bytes = 0;
  activation_peak_per_tile = 0;
  activation_bytes_per_tile.clear();
}

std::vector<BufferId> live_buffers(const Program& program, StepId step) {
  std::vector<BufferId> live;
  for (BufferId id = 0; id < std::ssize(program.buffers); ++id) {
    const Buffer& buffer = program.buffers[id];
    if (buffer.bytes_per_tile > 0 && buffer.producer <= step && step <= buffer.last_use) live.push_back(id);
  }
  return live;
}

}  // namespace ledge
