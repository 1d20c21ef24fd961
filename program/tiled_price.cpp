#include "program/tiled_price.hpp"

#include "program/array_cycles.hpp"

namespace ledge {

StepPrice price_tiled_step(const Program& /*program*/, const Stage& /*stage*/, const Step& step,
                           const Hardware& hardware) {
  if (step.kind == StepKind::view) return {};
  const Nest& nest = step.nest;
  if (step.kind != StepKind::matrix) return {.compute = ceil_div(nest.macs(), hardware.array.vector_lanes)};
  const Product product{nest.batch * nest.rows * nest.columns, nest.channels * nest.kernel_taps(), nest.filters};
  return {.compute = checked_mul(nest.groups, array_cycles(hardware.array, product))};
}

void walk_tiled_step(const Program& program, const Stage& stage, const Step& step, std::int64_t /*band*/,
                     const Hardware& hardware, const std::function<void(const Work&)>& visit) {
  visit({.compute = price_tiled_step(program, stage, step, hardware).compute});
}

}  // namespace ledge
