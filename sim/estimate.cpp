#include "sim/estimate.hpp"

#include "sim/engines.hpp"
#include "support/error.hpp"

namespace ledge {

void simulate(const Program& program, const Hardware& hardware, Engine engine, Estimate& estimate) {
  if (engine == Engine::systemc) throw InputError("this build has no SystemC engine; use --engine analytic");
  Books books(program, hardware, estimate);
  run_analytic(program, hardware, books);
}

}  // namespace ledge
