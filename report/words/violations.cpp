#include <fmt/format.h>

#include "configs/fields.hpp"
#include "report/mapping.hpp"
#include "report/text/table.hpp"
#include "report/words/names.hpp"

namespace ledge {
namespace {

/// A sentence may name {loop}, {memory}, {tenant}, {other}, {needed} and {available}.
std::string_view sentence_for(Fault fault) {
  switch (fault) {
    case Fault::stage_order: return "A stage should start at step {needed}, not {available}.";
    case Fault::dead_buffer:
      return "It reads {tenant} at step {needed}, and that lives no nearer than step {available}.";
    case Fault::bad_tiling: return "Its tiling does not name each loop once, with a size.";
    case Fault::malformed: return "A buffer or a transfer names a step, a memory or a tensor that is not there.";
    case Fault::missing_transfer: return "Of {tenant}, {needed} must be moved, and transfers move {available}.";
    case Fault::undersized: return "In {memory}, {tenant} would take {needed} B, and the buffer has {available} B.";
    case Fault::uncovered: return "The loop over {loop} reaches {available} of its {needed}.";
    case Fault::repeated:
      return "The loop over {loop} steps by {available} with tiles of {needed}, so it does some twice.";
    case Fault::overrun: return "The loop over {loop} runs {available} times, and is past its end after {needed}.";
    case Fault::halo:
      return "The kernel needs a halo of {needed} {loop} past each tile or band, and the mapping has {available}.";
    case Fault::capacity:
      return "It needs {needed} B of {memory}, double buffers and kept tensors included, and there are {available} B. "
             "{rows}The largest share is for {tenant}{advice}.";
    case Fault::out_of_bounds: return "In {memory}, {tenant} would end at {needed} B, and there are {available} B.";
    case Fault::overlap:
      return "In {memory}, {tenant} would end at {needed} B, past the start of {other} at {available} B.";
    case Fault::alignment:
      return "In {memory}, {tenant} would start at {available} B, which is no multiple of {needed} B.";
    case Fault::accumulation:
      return "The loop over {loop} lies outside a loop over outputs, so the open partial sums need {needed} B of "
             "{memory}, and there are {available} B. Move it inwards, or set partial_sums: off_chip.";
    case Fault::fan_out:
      return "Its loops are split {needed} ways along one side of the array, which has {available} {parts} there.";
    case Fault::not_adjacent:
      return "It does not run right after the layer before it in its stage; `estimate --emit-mapping` shows the order.";
    case Fault::not_bandable:
      return "A band of its {loop} cannot be made from a band of {tenant}; start a new stage here.";
    case Fault::escapes_stage:
      return "Its output {tenant} is read only within the stage, and so never leaves the chip; drop `output`, or end "
             "the stage here.";
    case Fault::cannot_keep:
      return "Its output {tenant} cannot stay on chip: the model or the host needs it, the layer has several, or the "
             "hardware has keep_activations: false.";
    case Fault::wrong_result:
      return "Run on seeded data, {available} of its {needed} outputs equal the untiled reference.{first}";
  }
  return {};
}

std::string name_of(const Tenant& tenant, const Graph& graph) {
  if (tenant.tensor != kNoTensor) return "'" + tensor_label(graph, tenant.tensor) + "'";
  return fmt::format("its {}", kOperandNames[slot(tenant.operand)]);
}

}  // namespace

std::string describe(const Violation& violation, const Evaluation& evaluation) {
  const std::string_view loop = violation.loop ? kLoopNames[slot(*violation.loop)] : "";
  const std::string memory = violation.memory ? "'" + evaluation.hardware->memories[*violation.memory].name + "'" : "";
  const Bytes row = violation.memory ? evaluation.hardware->memories[*violation.memory].row_bytes : 0;
  const std::string rows =
      row == 0 ? ""
               : fmt::format("That is {} rows of a memory that has {}. ", format_count(ceil_div(violation.needed, row)),
                             format_count(violation.available / row));
  const std::string first = violation.cycle && violation.address
                                ? fmt::format(" The first wrong value is found in cycle {}, at address {} {}.",
                                              format_count(*violation.cycle), format_count(*violation.address),
                                              memory.empty() ? "off chip" : "of " + memory)
                                : "";
  return fmt::format(fmt::runtime(sentence_for(violation.fault)), fmt::arg("first", first), fmt::arg("loop", loop),
                     fmt::arg("rows", rows), fmt::arg("memory", memory),
                     fmt::arg("parts", memory.empty() ? "cells" : "instances of " + memory),
                     fmt::arg("advice", loop.empty() ? "" : fmt::format("; take fewer {} at a time", loop)),
                     fmt::arg("tenant", name_of(violation.tenant, evaluation.graph())),
                     fmt::arg("other", name_of(violation.other, evaluation.graph())),
                     fmt::arg("needed", format_count(violation.needed)),
                     fmt::arg("available", format_count(violation.available)));
}

}  // namespace ledge
