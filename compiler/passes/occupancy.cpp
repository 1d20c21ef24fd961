#include "compiler/passes/occupancy.hpp"

#include <algorithm>

namespace ledge {

void measure_activations(Program& program) {
  // Each entry first holds the change from the step before.
  std::vector<Bytes>& bytes = program.activation_bytes_per_core;
  bytes.assign(program.steps.size() + 1, 0);
  for (const Buffer& buffer : program.buffers) {
    if (buffer.operand == Operand::weights || buffer.contents == Contents::inner_tiles) continue;
    bytes[buffer.first] = checked_add(bytes[buffer.first], buffer.bytes - buffer.in_place_bytes);
    bytes[buffer.first + 1] += buffer.in_place_bytes;
    bytes[buffer.last + 1] -= buffer.bytes;
  }
  bytes.pop_back();
  Bytes running = 0;
  for (Bytes& at_step : bytes) {
    at_step = running = checked_add(running, at_step);
    program.activation_peak_per_core = std::max(program.activation_peak_per_core, running);
  }
}

}  // namespace ledge
