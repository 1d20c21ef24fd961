#pragma once

#include "sim/systemc/sequencer.hpp"

namespace ledge::systemc {

/// Builds the hardware from SystemC modules, runs the program on it, and hands each finished task to `retire`.
void run_chip(const Program& program, const Hardware& hardware, const std::function<void(const Ticket&)>& retire);

}  // namespace ledge::systemc
