#include <Eigen/Core>
#include <random>

#include "program/cost/folding.hpp"
#include "sim/pe_array.hpp"
#include "support/error.hpp"

namespace ledge {

Array clocked_part(const Array& array) {
  return {.kind = array.kind,
          .rows = array.rows,
          .columns = array.columns,
          .dataflow = array.dataflow,
          .weight_buffers = array.weight_buffers,
          .drains_outputs = array.drains_outputs,
          .on_rows = array.on_rows,
          .on_columns = array.on_columns};
}

void check_pe_limits(const Array& array, const Product& product, bool with_vcd) {
  constexpr std::int64_t kMostPes = 4096;
  constexpr std::int64_t kDeepestSum = 100'000;  // Its int8 products still fit 32 bits.
  const std::int64_t most_pe_cycles = with_vcd ? 2'000'000 : 50'000'000;
  if (array.kind != ArrayKind::systolic) {
    throw InputError("the clocked array is systolic, and this hardware's is not; try --config systolic-32x32");
  }
  if (array.names_loops()) {
    throw InputError("the clocked array has no wiring for array.on_rows and array.on_columns; use array.dataflow");
  }
  if (array.dataflow > Dataflow::input_stationary) {
    throw InputError("the clocked array has no wiring for {}; --set array.dataflow=weight_stationary",
                     kDataflowNames[slot(array.dataflow)]);
  }
  const std::int64_t pes = array.rows * array.columns;
  if (pes > kMostPes) {
    throw InputError("the array has {} PEs, and the clocked one at most {}; --set array.rows and array.columns", pes,
                     kMostPes);
  }
  if (product.k > kDeepestSum)
    throw InputError("K is {}, and the clocked array sums at most {}", product.k, kDeepestSum);
  if (const std::int64_t pe_cycles = checked_mul(pes, array_cycles(clocked_part(array), product));
      pe_cycles > most_pe_cycles) {
    throw InputError("this product takes {} PE-cycles, and the limit{} is {}; choose a smaller one",
                     format_count(pe_cycles), with_vcd ? " with a VCD" : "", format_count(most_pe_cycles));
  }
}

PeCheck check_pe_array(const Array& whole, const Product& product, std::ostream* vcd) {
  using Narrow = Eigen::Matrix<std::int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Wide = Eigen::Matrix<std::int32_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Array array = clocked_part(whole);
  check_pe_limits(array, product, vcd != nullptr);
  std::mt19937 random(1);
  const auto draw = [&random] { return static_cast<std::int8_t>(random()); };
  const Narrow inputs = Narrow::NullaryExpr(product.m, product.k, draw);
  const Narrow weights = Narrow::NullaryExpr(product.k, product.n, draw);
  const auto elements = [](const Narrow& matrix) { return std::span(matrix.data(), matrix.size()); };

  const PeRun run = run_pe_array(array, product, elements(inputs), elements(weights), vcd);
  const Wide expected = inputs.cast<std::int32_t>().lazyProduct(weights.cast<std::int32_t>());
  const Eigen::Map<const Wide> outputs(run.outputs.data(), product.m, product.n);
  return {array,
          product,
          fold(array, product.nest()).folds(),
          run.cycles,
          array_cycles(array, product),
          (outputs.array() != expected.array()).count()};
}

}  // namespace ledge
