#include "program/product.hpp"

namespace ledge {

Folding fold(const Array& array, const Nest& nest) {
  const ArrayLoops loops = loops_on_array(array);
  const auto extent = [&](LoopSet set) {
    std::int64_t product = 1;
    for (const Loop loop : set) product = checked_mul(product, extent_of(nest, loop));
    return product;
  };
  Folding folding{extent(loops.on_rows), extent(loops.on_columns), extent(loops.streamed)};
  folding.row_folds = ceil_div(folding.on_rows, array.rows);
  folding.column_folds = ceil_div(folding.on_columns, array.columns);
  return folding;
}

}  // namespace ledge
