#pragma once

#include "sim/estimate_builder.hpp"

namespace ledge {

/// Prices each step and transfer in closed form.
void run_analytic(const Program& program, const Hardware& hardware, EstimateBuilder& builder);

/// Executes the program's commands on SystemC modules of the DMA, the memories and the cores.
void run_systemc(const Program& program, const Hardware& hardware, EstimateBuilder& builder);

}  // namespace ledge
