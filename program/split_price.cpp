#include "program/split_price.hpp"

#include <algorithm>

namespace ledge {
namespace {

/// The step's loops over one band.
Nest band_nest(const Step& step) {
  Nest nest = step.nest;
  const auto narrow = [&step](Loop loop, std::int64_t& outputs, std::int64_t& inputs) {
    const std::int64_t tile = step.tiling.tile[static_cast<std::size_t>(loop)];
    if (tile == 0 || tile >= outputs) return;
    inputs = ceil_div(checked_mul(inputs, tile), outputs);
    outputs = tile;
  };
  narrow(Loop::rows, nest.rows, nest.input_rows);
  narrow(Loop::columns, nest.columns, nest.input_columns);
  return nest;
}

/// The pixels of the busiest tile.
std::int64_t tile_pixels(const Nest& nest, const Grid& grid) {
  const std::int64_t rows = nest.transposed ? nest.input_rows : nest.rows;
  const std::int64_t columns = nest.transposed ? nest.input_columns : nest.columns;
  return checked_mul(nest.batch, ceil_div(rows, grid.rows), ceil_div(columns, grid.columns));
}

Cycles matrix_cycles(const Nest& nest, const Hardware& hardware) {
  std::int64_t passes = ceil_div(nest.filters, hardware.array.columns);
  // One pixel cannot be split, so its outputs are.
  if (nest.rows == 1 && nest.columns == 1) passes = ceil_div(passes, hardware.grid.tiles());
  return checked_mul(tile_pixels(nest, hardware.grid), nest.groups, passes, nest.kernel_taps(),
                     ceil_div(nest.channels, hardware.array.rows));
}

Cycles vector_cycles(const Nest& nest, const Hardware& hardware) {
  const std::int64_t per_pixel = checked_mul(nest.groups, nest.filters, nest.channels);
  const std::int64_t lanes = hardware.array.vector_lanes * (nest.rows * nest.columns == 1 ? hardware.grid.tiles() : 1);
  return checked_mul(tile_pixels(nest, hardware.grid), nest.kernel_taps(), ceil_div(per_pixel, lanes));
}

Cycles band_cycles(const Step& step, const Nest& nest, const Hardware& hardware) {
  if (step.kind == StepKind::view) return 0;
  return step.kind == StepKind::matrix ? matrix_cycles(nest, hardware) : vector_cycles(nest, hardware);
}

Accesses band_accesses(const Step& step, const Nest& nest, const Hardware& hardware) {
  if (step.kind == StepKind::view) return {};
  const bool weighted = step.kind == StepKind::matrix || step.kind == StepKind::depthwise;
  // An input is broadcast to all lanes, and every tile with pixels reads its own copy of the weights.
  const std::int64_t copies = std::min(nest.rows, hardware.grid.rows) * std::min(nest.columns, hardware.grid.columns);
  return {.sram_input_reads = nest.macs() / std::clamp<std::int64_t>(nest.filters, 1, hardware.array.columns),
          .sram_weight_reads = weighted ? checked_mul(nest.weights(), copies) : 0,
          .sram_output_writes = nest.outputs()};
}

}  // namespace

StepPrice price_split_step(const Stage& stage, const Step& step, const Hardware& hardware) {
  const Nest nest = band_nest(step);
  const Accesses band = band_accesses(step, nest, hardware);
  return {.compute = checked_mul(stage.bands, band_cycles(step, nest, hardware)),
          .accesses = {.sram_input_reads = checked_mul(stage.bands, band.sram_input_reads),
                       .sram_weight_reads = checked_mul(stage.bands, band.sram_weight_reads),
                       .sram_output_writes = checked_mul(stage.bands, band.sram_output_writes)}};
}

Work split_band_work(const Step& step, const Hardware& hardware) {
  const Nest nest = band_nest(step);
  const Accesses band = band_accesses(step, nest, hardware);
  return {.compute = band_cycles(step, nest, hardware),
          .sram_input_bytes = packed_bytes(band.sram_input_reads, hardware.bits.inputs),
          .sram_weight_bytes = packed_bytes(band.sram_weight_reads, hardware.bits.weights),
          .sram_output_bytes = packed_bytes(band.sram_output_writes, hardware.bits.outputs)};
}

}  // namespace ledge
