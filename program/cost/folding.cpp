#include "program/cost/folding.hpp"

#include "program/cost/array_work.hpp"
#include "program/cost/nested_loops.hpp"

namespace ledge {

Cycles array_cycles(const Array& array, const Product& product) {
  const Hardware hardware{.array = array};
  const TiledNest nest(product.nest(), {}, hardware.grid);
  return checked_round(array_work(nest.loops(), loops_on_array(array), {}, hardware).cycles);
}

StepFolding folding_of(const Program& program, const Step& step, const Hardware& hardware) {
  const auto [rows, columns] = sides_of(step.array, hardware);
  StepFolding found{step.array, {}, checked_round(rows), checked_round(columns)};
  for (const Band& band : program.bands_of(step)) {
    const std::span<const Level> levels = program.levels_of(step);
    const NestedLoops nest(band.nest, levels, hardware.grid, joined_loops(band.nest, levels, step.array, hardware));
    const auto share = [&](LoopSet set) {
      return checked_round(product_over<&TiledLoop::share>(nest.innermost(), set));
    };
    if (found.tiles == 0)
      found.folding = {share(step.array.on_rows), share(step.array.on_columns), share(step.array.streamed)};
    found.tiles += checked_round(real(band.count) * product_over<&TiledLoop::trips>(nest.innermost(), kAllLoops));
  }
  found.folding.row_folds = ceil_div(found.folding.on_rows, found.rows);
  found.folding.column_folds = ceil_div(found.folding.on_columns, found.columns);
  return found;
}

}  // namespace ledge
