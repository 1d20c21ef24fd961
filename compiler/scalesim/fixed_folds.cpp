#include "compiler/scalesim/fixed_folds.hpp"

#include <algorithm>

#include "compiler/passes/occupancy.hpp"
#include "compiler/passes/sparsity.hpp"
#include "compiler/scalesim/refetch.hpp"
#include "program/cost/tiling_cost.hpp"
#include "program/stages/step_loops.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

std::int64_t elements_of(const Program& program, std::span<const ActivationId> activations) {
  std::int64_t elements = 0;
  for (const ActivationId id : activations) elements = checked_add(elements, program.activations[id].shape.elements());
  return elements;
}

/// A transposed convolution multiplies each input pixel by the whole kernel, and scatters the products.
Nest scattering(const Nest& n) {
  const std::int64_t pixels = checked_mul(n.batch, n.input_rows, n.input_columns);
  Nest nest = Product{pixels, n.channels, checked_mul(n.filters, n.kernel_taps())}.nest();
  nest.groups = n.groups;
  return nest;
}

ByOperand<Fetch> schedule_product(const Hardware& hardware, Step& step, Program& program) {
  const Nest nest = step.nest.transposed ? scattering(step.nest) : step.nest;
  program.bands.push_back({.nest = nest});
  step.array = loops_on_array(hardware.array);
  step.array.untimed_cycles = 1;  // SCALE-Sim gives the index of the last cycle.
  for (OperandUse& use : step.uses) use.share = 1;
  step.uses[slot(Operand::weights)].share = step.array.density = density_of(step);
  ByOperand<Fetch> fetches = product_fetches(nest, step.array, hardware);
  // The metadata crosses the link with the weights, and has a memory of its own.
  Bytes& bytes = fetches[slot(Operand::weights)].bytes;
  if (!step.sparsity.dense()) bytes = checked_round(whole(real(bytes) * step.weight_share / step.array.density));
  return fetches;
}

/// Any other layer is one stream through the vector lanes.
ByOperand<Fetch> schedule_stream(const Hardware& hardware, Step& step, Program& program) {
  const std::int64_t inputs = elements_of(program, program.inputs_of(step));
  const std::int64_t outputs = elements_of(program, program.outputs_of(step));
  const std::int64_t operations = std::max(step.nest.macs(), outputs);
  program.bands.push_back({.nest = {.rows = operations, .input_rows = operations}});
  step.array = kFlatOnLanes;
  if (operations > 0) {
    step.uses[slot(Operand::inputs)].share = real(std::max(inputs, operations)) / real(operations);
    step.uses[slot(Operand::outputs)].share = real(outputs) / real(operations);
  }
  return {fetched_once(inputs, Operand::inputs, hardware), fetched_once(0, Operand::weights, hardware),
          fetched_once(outputs, Operand::outputs, hardware)};
}

/// The first half of a buffer is filled before the layer's first cycle, and the last is drained after its last. In
/// between, all buffers swap their halves whenever the busiest does.
void add_transfers(const ByOperand<Fetch>& fetches, const Hardware& hardware, StepId id, Program& program) {
  std::int64_t swaps = 0;
  for (const Fetch& fetch : fetches) swaps = std::max(swaps, ceil_div(fetch.bytes, fetch.half_buffer) - 1);
  Range& range = program.bands.back().transfers;
  range.first = static_cast<std::int32_t>(program.transfers.size());
  for (const Operand operand : kOperands) {
    const Fetch& fetch = fetches[slot(operand)];
    if (fetch.bytes == 0) continue;
    const MemoryId memory = hardware.index_of(hardware.memory_for(operand));
    const auto bits = static_cast<std::uint8_t>(link_bits(hardware, operand));
    program.buffers.push_back({.contents = Contents::slices,
                               .operand = operand,
                               .memory = memory,
                               .bits = bits,
                               .owner = id,
                               .first = id,
                               .last = id,
                               .bytes = std::min(fetch.bytes, 2 * fetch.half_buffer),
                               .copies = 2});
    Transfer transfer{.step = id, .timing = Timing::untimed, .operand = operand, .bits = bits};
    (operand == Operand::outputs ? transfer.source : transfer.destination) = memory;
    transfer.bytes = std::min(fetch.bytes, fetch.half_buffer);
    transfer.elements = std::min(fetch.elements, transfer.bytes * 8 / bits);
    program.transfers.push_back(transfer);
    if (transfer.bytes == fetch.bytes) continue;
    transfer.timing = Timing::swap;
    transfer.parts = swaps;
    transfer.bytes = fetch.bytes - transfer.bytes;
    transfer.elements = fetch.elements - transfer.elements;
    program.transfers.push_back(transfer);
  }
  range.count = static_cast<std::int32_t>(program.transfers.size()) - range.first;
}

void record_refetch(const Fetch& fetch, LayerId layer, TensorId tensor, Program& program) {
  if (!fetch.repeated) return;
  program.decisions.push_back(
      {layer, Rule::operand_refetch, Choice::streamed, false, tensor, fetch.working_set, fetch.half_buffer});
}

}  // namespace

void FixedFolds::schedule(const Job& job, Program& program) {
  const Hardware& hardware = job.hardware;
  if (job.options.mapping) {
    throw InputError("{} folds every layer in one fixed way; to map it yourself, add --set mapping=search",
                     hardware.name);
  }
  program.link_per_operand = true;
  const Range levels = add_levels({.spread = kNoSpread}, hardware, program);
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    Step& step = program.steps[id];
    if (step.kind == StepKind::host || step.kind == StepKind::view) continue;
    program.ledger.book(step.layer, Rule::weights, Account::streamed_parameters, step.parameter_bytes);
    step.levels = levels;
    step.bands = {static_cast<std::int32_t>(program.bands.size()), 1};
    for (const Operand operand : kOperands) {
      OperandUse& use = step.uses[slot(operand)];
      use.bits = use.stored_bits = link_bits(hardware, operand);
    }
    const ByOperand<Fetch> fetches = step.multiplies() && step.nest.macs() > 0
                                         ? schedule_product(hardware, step, program)
                                         : schedule_stream(hardware, step, program);
    step.array.dealt = DealtFolds::all;
    add_transfers(fetches, hardware, id, program);
    record_refetch(fetches[slot(Operand::inputs)], step.layer, data_operand(job.op(step.layer)), program);
    record_refetch(fetches[slot(Operand::weights)], step.layer, operand(job.op(step.layer), 1), program);
  }
  measure_activations(program);
}

}  // namespace ledge
