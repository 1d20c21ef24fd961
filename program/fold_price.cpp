#include "program/fold_price.hpp"

#include <algorithm>

namespace ledge {
namespace {

constexpr std::array kOperands{Operand::inputs, Operand::weights, Operand::outputs};

Bytes half_buffer(const Hardware& hardware, Operand operand) {
  const Memory& memory = hardware.memory_for(operand);
  return std::max<Bytes>(1, memory.size_bytes / (2 * std::ranges::count(memory.operands, true)));
}

FoldTraffic traffic_of(const Hardware& hardware, Operand operand, std::int64_t working_set, std::int64_t once,
                       std::int64_t otherwise) {
  const OperandBits& widths = hardware.bits;
  const std::int64_t bits = std::array{widths.inputs, widths.weights, widths.outputs}[static_cast<int>(operand)];
  FoldTraffic traffic{.working_set = packed_bytes(working_set, bits), .half_buffer = half_buffer(hardware, operand)};
  traffic.refetched = traffic.working_set > traffic.half_buffer && otherwise > once;
  traffic.elements = traffic.refetched ? otherwise : once;
  traffic.bytes = packed_bytes(traffic.elements, bits);
  return traffic;
}

FoldTraffic moved_once(const Hardware& hardware, Operand operand, std::int64_t elements) {
  return traffic_of(hardware, operand, 0, elements, elements);
}

/// The positions along one axis that some window reads.
std::int64_t touched(std::int64_t inputs, std::int64_t outputs, std::int64_t kernel, std::int64_t stride,
                     std::int64_t dilation, std::int64_t pad) {
  const std::int64_t span = (kernel - 1) * dilation + 1;
  const std::int64_t last = std::clamp<std::int64_t>(inputs + pad - (outputs - 1) * stride, 0, span);
  return std::clamp<std::int64_t>((outputs - 1) * std::min(stride, span) + last - pad, 1, inputs);
}

/// The elements of one group's input that are read at all.
std::int64_t touched_inputs(const Nest& n) {
  if (n.transposed) return n.inputs() / n.groups;
  return checked_mul(
      n.batch, n.channels, touched(n.input_rows, n.rows, n.kernel_rows, n.row_stride, n.row_dilation, n.pad_top),
      touched(n.input_columns, n.columns, n.kernel_columns, n.column_stride, n.column_dilation, n.pad_left));
}

Product product_of(const Nest& n) {
  if (n.transposed) {
    return {checked_mul(n.batch, n.input_rows, n.input_columns), n.channels, checked_mul(n.filters, n.kernel_taps())};
  }
  return {checked_mul(n.batch, n.rows, n.columns), checked_mul(n.channels, n.kernel_taps()), n.filters};
}

FoldTraffic input_traffic(const Nest& nest, const Product& p, const Folding& f, const Hardware& hardware) {
  const std::int64_t once = touched_inputs(nest);
  const Dataflow dataflow = hardware.array.dataflow;
  // What the buffer cannot hold comes again for each column fold, and within one for each pass over the map: a row
  // fold that starts on another tap, or, where the outputs stay put, a kernel row that the buffer has lost by then.
  std::int64_t passes = nest.transposed ? 1 : std::min(f.row_folds, nest.kernel_taps());
  if (sums_in_place(hardware.array)) {
    const std::int64_t strip = checked_mul(nest.kernel_rows, nest.input_columns, nest.channels);
    const bool kept = packed_bytes(strip, hardware.bits.inputs) <= half_buffer(hardware, Operand::inputs);
    passes = kept ? 1 : std::min<std::int64_t>(f.row_folds, nest.kernel_rows);
  }
  const std::int64_t a_fold = std::max(once, std::min(checked_mul(p.m, p.k), checked_mul(once, passes)));
  const std::int64_t otherwise = dataflow == Dataflow::input_stationary ? once : checked_mul(a_fold, f.column_folds);
  return traffic_of(hardware, Operand::inputs, once, checked_mul(nest.groups, once),
                    checked_mul(nest.groups, otherwise));
}

FoldPlan plan_product(const Nest& nest, const Hardware& hardware) {
  const Array& array = hardware.array;
  const Product p = product_of(nest);
  const Folding f = fold(array, p);
  const ArrayAccesses group = array_accesses(array, p);
  const std::int64_t rounds = ceil_div(checked_mul(nest.groups, f.folds()), hardware.grid.tiles());
  // SCALE-Sim gives the index of the last cycle.
  FoldPlan plan{.folding = f,
                .compute = std::max<Cycles>(1, checked_mul(rounds, checked_add(f.in_time, fold_overhead(array))) - 1),
                .sram = {checked_mul(nest.groups, group.input_reads), checked_mul(nest.groups, group.weight_reads),
                         checked_mul(nest.groups, group.output_writes)}};
  const std::int64_t reused_weights = checked_mul(p.k, sums_in_place(array) ? std::min(p.n, array.columns) : p.n);
  plan.traffic = {input_traffic(nest, p, f, hardware),
                  traffic_of(hardware, Operand::weights, reused_weights, nest.weights(), plan.sram.weight_reads),
                  moved_once(hardware, Operand::outputs, plan.sram.output_writes)};
  return plan;
}

std::int64_t elements_of(const Program& program, std::span<const BufferId> buffers) {
  std::int64_t elements = 0;
  for (const BufferId id : buffers) elements = checked_add(elements, program.buffers[id].shape.elements());
  return elements;
}

FoldPlan plan_elementwise(const Program& program, const Step& step, const Hardware& hardware) {
  const bool moves = step.kind != StepKind::view;
  const std::int64_t inputs = moves ? elements_of(program, program.inputs_of(step)) : 0;
  const std::int64_t outputs = moves ? elements_of(program, program.outputs_of(step)) : 0;
  const std::int64_t operations = moves ? std::max(step.nest.macs(), outputs) : 0;
  return {.compute = ceil_div(operations, hardware.array.vector_lanes * hardware.grid.tiles()),
          .sram = {std::max(inputs, operations), 0, outputs},
          .traffic = {moved_once(hardware, Operand::inputs, inputs), moved_once(hardware, Operand::weights, 0),
                      moved_once(hardware, Operand::outputs, outputs)}};
}

/// How often the busiest buffer swaps its halves, plus one.
std::int64_t slices_of(const FoldPlan& plan) {
  std::int64_t slices = 1;
  for (const FoldTraffic& traffic : plan.traffic)
    slices = std::max(slices, ceil_div(traffic.bytes, traffic.half_buffer));
  return slices;
}

}  // namespace

FoldPlan plan_folds(const Program& program, const Step& step, const Hardware& hardware) {
  const bool multiplies = step.kind == StepKind::matrix || step.kind == StepKind::depthwise;
  return multiplies && step.nest.macs() > 0 ? plan_product(step.nest, hardware)
                                            : plan_elementwise(program, step, hardware);
}

double fold_bytes_per_cycle(const Hardware& hardware, Operand operand) {
  const Link& link = hardware.link;
  if (operand == Operand::outputs) return hardware.outbound_bytes_per_second() / hardware.clock_hz;
  const bool own_rate = operand == Operand::weights && link.weight_bytes_per_second > 0;
  return (own_rate ? link.weight_bytes_per_second : link.bytes_per_second) / hardware.clock_hz;
}

StepPrice price_fold_step(const Program& program, const Step& step, const Hardware& hardware) {
  const FoldPlan plan = plan_folds(program, step, hardware);
  const auto& [inputs, weights, outputs] = plan.traffic;
  StepPrice price{.compute = plan.compute,
                  .accesses = {plan.sram.input_reads, plan.sram.weight_reads, plan.sram.output_writes, inputs.elements,
                               weights.elements, outputs.elements}};
  // Each swap waits for the slowest link, less the compute of the slice beside it.
  const std::int64_t swaps = slices_of(plan) - 1;
  const Cycles cover = plan.compute - plan.compute / (swaps + 1);
  const Cycles latency = checked_round(hardware.link.latency_seconds * hardware.clock_hz);
  for (const Operand operand : kOperands) {
    const FoldTraffic& traffic = plan.traffic[static_cast<std::size_t>(operand)];
    const Bytes bytes = traffic.bytes - traffic.off_clock_bytes();
    if (bytes == 0) continue;
    const double rate = fold_bytes_per_cycle(hardware, operand);
    const Bytes burst = hardware.link.burst_bytes;
    const Bytes in_bursts = checked_add(checked_mul(round_up(bytes / swaps, burst), swaps - bytes % swaps),
                                        checked_mul(round_up(bytes / swaps + 1, burst), bytes % swaps));
    const Cycles wire = rate > 0 ? checked_round(static_cast<double>(in_bursts) / rate) : 0;
    const Cycles waiting = checked_mul(latency, std::min(swaps, bytes));
    // Both halves may be in flight, so a full wire hides all but the first latency.
    const Cycles stall = std::max(checked_add(wire, latency) - cover, (checked_add(wire, waiting) - cover) / 2);
    if (stall > price.stall) {
      price.stall = stall;
      price.latency_stall = stall - std::max<Cycles>(0, wire - cover);
    }
  }
  return price;
}

void walk_fold_step(const Program& program, const Step& step, const Hardware& hardware,
                    const std::function<void(const Work&)>& visit) {
  const FoldPlan plan = plan_folds(program, step, hardware);
  const auto& [inputs, weights, outputs] = plan.traffic;
  const std::int64_t slices = slices_of(plan);
  const auto moved = [slices](const FoldTraffic& traffic, std::int64_t swap) {
    return even_share(traffic.bytes - traffic.off_clock_bytes(), swap, slices - 1);
  };
  for (std::int64_t i = 0; i < slices; ++i) {
    visit({.input_bytes = moved(inputs, i - 1),
           .weight_bytes = moved(weights, i - 1),
           .compute = even_share(plan.compute, i, slices),
           .sram_input_bytes = packed_bytes(even_share(plan.sram.input_reads, i, slices), hardware.bits.inputs),
           .sram_weight_bytes = packed_bytes(even_share(plan.sram.weight_reads, i, slices), hardware.bits.weights),
           .sram_output_bytes = packed_bytes(even_share(plan.sram.output_writes, i, slices), hardware.bits.outputs),
           .output_bytes = moved(outputs, i)});
  }
}

}  // namespace ledge
