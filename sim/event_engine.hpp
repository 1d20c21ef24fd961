#pragma once

#include "sim/estimate.hpp"
#include "sim/machine/queues.hpp"

namespace ledge {

/// Each core is a module, and SystemC takes quadratic time to make them. Throws InputError if there are too many.
void check_core_count(const Hardware& hardware);

/// Of a `call` or a `host` command.
Cycles host_cycles(const machine::Command& command, const Program& program, const Hardware& hardware);

/// What the cycles come to that a job is blamed for.
struct JobCycles {
  Cycles working = 0;  ///< Of an array, or of the host.
  std::array<Cycles, kStallCauseCount> stalls{};
};

JobCycles cycles_of(const machine::Job& job);

/// Runs a first inference in SystemC, and hands over each job as it ends. Throws InputError for a program that would
/// take too long, and Interrupted if a RunWatch stops it.
void run_events(const Program& program, const Hardware& hardware,
                const std::function<void(const machine::Job&)>& on_end);

}  // namespace ledge
