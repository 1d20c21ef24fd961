#include "sim/roofline.hpp"

#include "program/fold_price.hpp"
#include "sim/books.hpp"

namespace ledge {
namespace {

using OperandBytes = std::array<Bytes, 3>;

/// The least time in which the link can carry the bytes.
double wire_cycles(const OperandBytes& bytes, const Hardware& hardware) {
  const bool own_links = hardware.mapping == MappingPolicy::fixed_folds;
  double cycles = 0;
  for (const Operand operand : {Operand::inputs, Operand::weights, Operand::outputs}) {
    const double rate =
        fold_bytes_per_cycle(hardware, own_links || operand == Operand::outputs ? operand : Operand::inputs);
    const double part = rate > 0 ? static_cast<double>(bytes[static_cast<std::size_t>(operand)]) / rate : 0;
    cycles = own_links ? std::max(cycles, part) : cycles + part;
  }
  return cycles;
}

std::vector<OperandBytes> off_chip_bytes(const Program& program, const Hardware& hardware, const Estimate& estimate) {
  std::vector<OperandBytes> bytes;
  bytes.reserve(estimate.layers.size());
  for (const LayerEstimate& layer : estimate.layers) {
    bytes.push_back({packed_bytes(layer.accesses.dram_input_reads, hardware.bits.inputs),
                     packed_bytes(layer.accesses.dram_weight_reads, hardware.bits.weights),
                     packed_bytes(layer.accesses.dram_output_writes, hardware.bits.outputs)});
  }
  for (const Transfer& transfer : program.transfers) {
    if (!stalls_array(transfer.kind)) continue;
    const Operand operand = is_outbound(transfer.kind) ? Operand::outputs : Operand::inputs;
    bytes[program.steps[transfer.step].layer][static_cast<std::size_t>(operand)] += transfer.bytes;
  }
  return bytes;
}

}  // namespace

std::vector<RooflinePoint> roofline(const Program& program, const Hardware& hardware, const Estimate& estimate) {
  std::vector<RooflinePoint> points(estimate.layers.size());
  for (const Step& step : program.steps) {
    if (step.kind == StepKind::matrix || step.kind == StepKind::depthwise) points[step.layer].macs += step.nest.macs();
  }
  const std::vector<OperandBytes> bytes = off_chip_bytes(program, hardware, estimate);
  const auto peak = static_cast<double>(hardware.grid.tiles() * hardware.array.rows * hardware.array.columns);
  for (std::size_t layer = 0; layer < points.size(); ++layer) {
    RooflinePoint& point = points[layer];
    if (point.macs == 0) continue;
    const auto macs = static_cast<double>(point.macs);
    const double wire = wire_cycles(bytes[layer], hardware);
    point.off_chip_bytes = bytes[layer][0] + bytes[layer][1] + bytes[layer][2];
    point.macs_per_cycle = macs / static_cast<double>(std::max<Cycles>(1, estimate.layers[layer].cycles()));
    point.link_bound = wire * peak > macs;
    point.roof_macs_per_cycle = point.link_bound ? macs / wire : peak;
  }
  return points;
}

std::array<Cycles, kStallCauseCount> total_stalls(const Estimate& estimate) {
  std::array<Cycles, kStallCauseCount> total{};
  for (const LayerEstimate& layer : estimate.layers) {
    for (std::size_t cause = 0; cause < kStallCauseCount; ++cause) total[cause] += layer.stalls[cause];
  }
  return total;
}

}  // namespace ledge
