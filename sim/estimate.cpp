#include "sim/estimate.hpp"

#include "sim/engines.hpp"

namespace ledge {

void simulate(const Program& program, const Hardware& hardware, Engine engine, Estimate& estimate) {
  Books books(program, hardware, estimate);
  (engine == Engine::systemc ? run_systemc : run_analytic)(program, hardware, books);
}

}  // namespace ledge
