#pragma once

#include "sim/books.hpp"

namespace ledge {

/// Prices each step and transfer in closed form.
void run_analytic(const Program& program, const Hardware& hardware, Books& books);

}  // namespace ledge
