#include "compiler/scalesim/refetch.hpp"

#include <algorithm>

#include "program/cost/shortened.hpp"
#include "program/cost/tiling_cost.hpp"
#include "program/window.hpp"

namespace ledge {
namespace {

Bytes half_buffer(const Hardware& hardware, Operand operand) {
  const Memory& memory = hardware.memory_for(operand);
  return std::max<Bytes>(1, memory.size_bytes / (2 * std::ranges::count(memory.operands, true)));
}

/// `once` elements if the working set fits, and `otherwise` if not.
Fetch fetch_of(const Hardware& hardware, Operand operand, std::int64_t working_set, std::int64_t once,
               std::int64_t otherwise) {
  const std::int64_t bits = link_bits(hardware, operand);
  Fetch fetch{.working_set = packed_bytes(working_set, bits), .half_buffer = half_buffer(hardware, operand)};
  fetch.repeated = fetch.working_set > fetch.half_buffer && otherwise > once;
  fetch.elements = fetch.repeated ? otherwise : once;
  fetch.bytes = packed_bytes(fetch.elements, bits);
  return fetch;
}

/// The positions along one axis that some window reads.
std::int64_t touched(const Window& w) {
  const std::int64_t last = std::clamp<std::int64_t>(w.inputs + w.pad - (w.outputs - 1) * w.stride, 0, w.extent);
  return std::clamp<std::int64_t>((w.outputs - 1) * std::min(w.stride, w.extent) + last - w.pad, 1, w.inputs);
}

Fetch input_fetch(const Nest& nest, const ArrayLoops& array, const Hardware& hardware) {
  const Folding folding = fold(hardware.array, shortened(nest, array.density));
  const std::int64_t once =
      checked_mul(nest.batch, nest.channels, touched(row_window(nest)), touched(column_window(nest)));
  // What the buffer cannot hold comes again for each column fold, and within one for each pass over the map: a row
  // fold that starts on another tap, or, where the outputs stay put, a kernel row that the buffer has lost by then.
  std::int64_t passes = std::min(folding.row_folds, nest.kernel_taps());
  if (array.sums_in_place()) {
    const std::int64_t strip = checked_mul(nest.kernel_rows, nest.input_columns, nest.channels);
    const bool kept = packed_bytes(strip, hardware.bits.inputs) <= half_buffer(hardware, Operand::inputs);
    passes = kept ? 1 : std::min<std::int64_t>(folding.row_folds, nest.kernel_rows);
  }
  const std::int64_t unrolled = nest.macs() / nest.groups / nest.filters;
  const std::int64_t a_fold = std::max(once, std::min(unrolled, checked_mul(once, passes)));
  const bool inputs_stay = array.streamed.has(Loop::filters);
  const std::int64_t otherwise = inputs_stay ? once : checked_mul(a_fold, folding.column_folds);
  return fetch_of(hardware, Operand::inputs, once, checked_mul(nest.groups, once), checked_mul(nest.groups, otherwise));
}

}  // namespace

Fetch fetched_once(std::int64_t elements, Operand operand, const Hardware& hardware) {
  return fetch_of(hardware, operand, 0, elements, elements);
}

ByOperand<Fetch> product_fetches(const Nest& nest, const ArrayLoops& array, const Hardware& hardware) {
  const ByOperand<OperandUse> uses{{{1}, {array.density}, {1}}};
  const TiledNest whole_nest(nest, {}, {});
  const auto [inputs, weights, outputs] =
      array_accesses(whole_nest.loops(), array, uses, array_work(whole_nest.loops(), array, uses, hardware));
  // Where the outputs stay put, one column fold's weights serve all row folds.
  const std::int64_t filters = array.sums_in_place() ? std::min(nest.filters, hardware.array.columns) : nest.filters;
  const Nest kept = shortened(nest, array.density);
  const std::int64_t reused_weights = checked_mul(kept.channels, kept.kernel_taps(), filters);
  return {input_fetch(nest, array, hardware),
          fetch_of(hardware, Operand::weights, reused_weights, kept.weights(), checked_round(weights)),
          fetched_once(checked_round(outputs), Operand::outputs, hardware)};
}

}  // namespace ledge
