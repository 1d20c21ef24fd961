#include "sim/fold_report.hpp"

#include <cmath>

#include "program/fold_price.hpp"

namespace ledge {
namespace {

double ratio(std::int64_t a, std::int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// The first and last accesses follow from the skew of the first and last folds.
std::array<AccessWindow, 3> sram_windows(const FoldPlan& plan, const Array& array, Cycles cycles) {
  const Folding& f = plan.folding;
  const Cycles last_fold = cycles + 1 - (f.in_time + fold_overhead(array));
  const std::int64_t unused_rows = array.rows - std::min(array.rows, f.on_rows);
  const std::int64_t last_rows = f.on_rows - (f.row_folds - 1) * array.rows;
  const std::int64_t last_columns = f.on_columns - (f.column_folds - 1) * array.columns;
  const Cycles load = sums_in_place(array) ? 0 : array.rows;
  const Cycles streamed = last_fold + load + f.in_time;

  AccessWindow west{load + 1, streamed + last_rows - 1};
  AccessWindow north{unused_rows + 1, last_fold + load};
  AccessWindow outputs{load + array.rows - 1, streamed + array.rows + last_columns - 3};
  if (sums_in_place(array)) {
    north = {1, streamed + last_columns - 1};
    outputs.start = f.in_time - 1 + unused_rows;
  }
  if (array.dataflow == Dataflow::input_stationary) std::swap(west, north);
  west.elements = plan.sram.input_reads;
  north.elements = plan.sram.weight_reads;
  outputs.elements = plan.sram.output_writes;
  return {west, north, outputs};
}

AccessWindow dram_window(const FoldTraffic& traffic, const AccessWindow& sram, Operand operand, Cycles cycles,
                         const Hardware& hardware) {
  // With no limit on the link, SCALE-Sim prefetches ten words a cycle and drains one a column.
  double rate = fold_bytes_per_cycle(hardware, operand);
  if (rate == 0) rate = operand == Operand::outputs ? static_cast<double>(hardware.array.columns) : 10;
  const Cycles off_clock = checked_round(std::ceil(static_cast<double>(traffic.off_clock_bytes()) / rate));
  const bool fits = traffic.bytes <= traffic.half_buffer;
  AccessWindow window{-off_clock, fits ? -1 : sram.stop, traffic.elements};
  if (operand == Operand::outputs) {
    window.start = checked_round(static_cast<double>(cycles) * ratio(traffic.off_clock_bytes(), traffic.bytes));
    window.stop = cycles + off_clock - 1;
  }
  window.elements_per_cycle = ratio(window.elements, window.stop - window.start + 1);
  return window;
}

FoldReport report_step(const Step& step, const FoldPlan& plan, const Hardware& hardware, Cycles cycles) {
  const Array& array = hardware.array;
  const Folding& f = plan.folding;
  const std::int64_t pes = array.rows * array.columns;
  FoldReport report{.cycles = cycles, .stalls = cycles - plan.compute, .sram = sram_windows(plan, array, cycles)};
  report.overall_utilisation = ratio(step.nest.macs(), cycles) / static_cast<double>(pes * hardware.grid.tiles());
  report.mapping_efficiency =
      ratio(f.on_rows, f.row_folds * array.rows) * ratio(f.on_columns, f.column_folds * array.columns);
  // SCALE-Sim counts the skew across the columns twice here, unless the outputs stay put.
  const Cycles fold_cycles = f.in_time + fold_overhead(array) + (sums_in_place(array) ? 0 : array.columns - 1);
  report.compute_utilisation = report.mapping_efficiency * ratio(f.in_time, fold_cycles);
  for (std::size_t i = 0; i < report.sram.size(); ++i) {
    report.sram[i].elements_per_cycle = ratio(report.sram[i].elements, cycles);
    report.dram[i] = dram_window(plan.traffic[i], report.sram[i], static_cast<Operand>(i), cycles, hardware);
  }
  report.cycles_with_prefetch = report.dram[2].stop - std::min(report.dram[0].start, report.dram[1].start);
  return report;
}

}  // namespace

std::vector<FoldReport> fold_reports(const Program& program, const Hardware& hardware, const Estimate& estimate) {
  std::vector<FoldReport> reports;
  for (const Step& step : program.steps) {
    if ((step.kind != StepKind::matrix && step.kind != StepKind::depthwise) || step.nest.macs() == 0) continue;
    reports.push_back(
        report_step(step, plan_folds(program, step, hardware), hardware, estimate.layers[step.layer].cycles()));
  }
  return reports;
}

}  // namespace ledge
