#pragma once

#include "sim/books.hpp"

namespace ledge {

/// Prices each step and transfer in closed form.
void run_analytic(const Program& program, const Hardware& hardware, Books& books);

/// Runs the program's tasks through TLM-2.0 models of the link, the DMA, the SRAM banks and the arrays.
void run_systemc(const Program& program, const Hardware& hardware, Books& books);

}  // namespace ledge
