#include "sim/fold_report.hpp"

#include <cmath>

#include "program/cost/folding.hpp"
#include "program/cost/shortened.hpp"

namespace ledge {
namespace {

double ratio(std::int64_t a, std::int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// The first and last accesses follow from the skew of the first and last folds.
std::array<AccessWindow, 3> sram_windows(const Folding& f, const ArrayLoops& loops, const Array& array, Cycles cycles) {
  const Cycles last_fold = cycles + 1 - (f.in_time + loops.fold_overhead);
  const std::int64_t unused_rows = array.rows - std::min(array.rows, f.on_rows);
  const std::int64_t last_rows = f.on_rows - (f.row_folds - 1) * array.rows;
  const std::int64_t last_columns = f.on_columns - (f.column_folds - 1) * array.columns;
  const Cycles load = loops.sums_in_place() ? 0 : array.rows;
  const Cycles streamed = last_fold + load + f.in_time;

  AccessWindow west{load + 1, streamed + last_rows - 1};
  AccessWindow north{unused_rows + 1, last_fold + load};
  AccessWindow outputs{load + array.rows - 1, streamed + array.rows + last_columns - 3};
  if (loops.sums_in_place()) {
    north = {1, streamed + last_columns - 1};
    outputs.start = f.in_time - 1 + unused_rows;
  }
  if (loops.streamed.has(Loop::filters)) std::swap(west, north);
  return {west, north, outputs};
}

AccessWindow dram_window(std::span<const Transfer> transfers, Operand operand, const AccessWindow& sram, Cycles cycles,
                         const Hardware& hardware) {
  Bytes bytes = 0;
  Bytes untimed_bytes = 0;
  std::int64_t elements = 0;
  for (const Transfer& transfer : transfers) {
    if (transfer.operand != operand) continue;
    bytes += transfer.bytes;
    elements += transfer.elements;
    if (transfer.timing == Timing::untimed) untimed_bytes += transfer.bytes;
  }
  // With no limit on the link, SCALE-Sim prefetches ten words a cycle and drains one a column.
  double rate = Channels(hardware, true)[operand].bytes_per_second(operand == Operand::outputs) / hardware.clock_hz;
  if (rate == 0) rate = operand == Operand::outputs ? static_cast<double>(hardware.array.columns) : 10;
  const Cycles off_clock = checked_round(std::ceil(static_cast<double>(untimed_bytes) / rate));

  AccessWindow window{-off_clock, bytes == untimed_bytes ? -1 : sram.stop, elements};
  if (operand == Operand::outputs) {
    window.start = checked_round(static_cast<double>(cycles) * ratio(untimed_bytes, bytes));
    window.stop = cycles + off_clock - 1;
  }
  window.elements_per_cycle = ratio(window.elements, window.stop - window.start + 1);
  return window;
}

FoldReport report_step(const Program& program, const Step& step, const LayerEstimate& layer, const Hardware& hardware) {
  const Cycles cycles = layer.cycles();
  const Band& band = program.bands_of(step).front();
  const ArrayLoops& loops = step.array;
  const Array& array = hardware.array;
  const Folding f = fold(array, shortened(band.nest, loops.density));
  const std::int64_t pes = array.rows * array.columns;
  FoldReport report{.cycles = cycles, .stalls = cycles - layer.compute, .sram = sram_windows(f, loops, array, cycles)};
  report.overall_utilisation = ratio(step.nest.macs(), cycles) / static_cast<double>(pes * hardware.grid.cores());
  report.mapping_efficiency =
      ratio(f.on_rows, f.row_folds * array.rows) * ratio(f.on_columns, f.column_folds * array.columns);
  // SCALE-Sim counts the skew across the columns twice here, unless the outputs stay put.
  const Cycles fold_cycles = f.in_time + loops.fold_overhead + (loops.sums_in_place() ? 0 : array.columns - 1);
  report.compute_utilisation = report.mapping_efficiency * ratio(f.in_time, fold_cycles);
  for (std::size_t i = 0; i < report.sram.size(); ++i) {
    report.sram[i].elements = layer.accesses.on_chip[i];
    report.sram[i].elements_per_cycle = ratio(report.sram[i].elements, cycles);
    report.dram[i] = dram_window(program.transfers_of(band), kOperands[i], report.sram[i], cycles, hardware);
  }
  report.cycles_with_prefetch = report.dram[2].stop - std::min(report.dram[0].start, report.dram[1].start);
  return report;
}

}  // namespace

std::vector<FoldReport> fold_reports(const Program& program, const Hardware& hardware, const Estimate& estimate) {
  std::vector<FoldReport> reports;
  for (const Step& step : program.steps) {
    if (step.array.on_array) reports.push_back(report_step(program, step, estimate.layers[step.layer], hardware));
  }
  return reports;
}

}  // namespace ledge
