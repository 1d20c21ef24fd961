#include <algorithm>
#include <cmath>
#include <set>

#include "program/verify/checks.hpp"

namespace ledge::verifier {
namespace {

/// How many tiles of an operand must be on chip at once.
std::int64_t tiles_resident(const Nest& nest, const Tiling& tiling, Operand operand) {
  std::int64_t inside = 1;  // Different tiles that the loops so far visit.
  std::int64_t resident = 1;
  double tiles = 1;
  for (auto loop = tiling.order.rbegin(); loop != tiling.order.rend(); ++loop) {
    const std::int64_t count = tile_count(nest, tiling, *loop);
    tiles *= static_cast<double>(count);
    if (indexes(*loop, operand)) {
      inside = checked_mul(inside, count);
    } else if (count > 1 && tiling.hold[slot(operand)]) {
      resident = inside;
    }
  }
  // If others are still to come, one of them is on its way.
  const bool others = inside > resident || (tiling.reloads && operand != Operand::outputs && tiles > 1);
  return resident + (others && !tiling.single_buffer[slot(operand)] ? 1 : 0);
}

/// The elements of one tile of an operand, on the fullest core.
double tile_elements(const Nest& nest, const Tiling& tiling, Operand operand, const Grid& grid, double row_elements) {
  const auto part = [&](Loop loop) { return ceil_div(tile_size(nest, tiling, loop), tiling.ways(loop, grid)); };
  const auto window = [&](Loop loop, Loop kernel, std::int64_t stride, std::int64_t dilation, std::int64_t inputs) {
    std::int64_t reach = (part(kernel) - 1) * dilation + 1;
    if (const std::int32_t halo = tiling.halo[loop == Loop::rows ? 0 : 1]; halo > 0 || (halo == 0 && reach > stride)) {
      reach = stride + halo;
    } else if (halo == kKernelHalo && tiling.loads_skipped) {
      reach += stride - 1;
    }
    return static_cast<double>(std::min((part(loop) - 1) * std::min(stride, reach) + reach, inputs));
  };
  LoopSet plain = loops_indexing(operand);
  double elements = 1;
  if (operand == Operand::inputs) {
    plain = {Loop::batch, Loop::groups, Loop::channels};
    elements =
        window(Loop::rows, Loop::kernel_rows, nest.row_stride, nest.row_dilation, nest.input_rows) *
        window(Loop::columns, Loop::kernel_columns, nest.column_stride, nest.column_dilation, nest.input_columns);
  }
  const LoopSet across{Loop::groups, operand == Operand::inputs ? Loop::channels : Loop::filters};
  double width = 1;
  for (const Loop loop : plain) (across.has(loop) ? width : elements) *= static_cast<double>(part(loop));
  return elements * (row_elements > 0 ? std::ceil(width / row_elements - 1e-9) * row_elements : width);
}

class Occupancy {
 public:
  Occupancy(const Program& program, const Hardware& hardware, std::vector<Violation>& found)
      : program_(program), hardware_(hardware), found_(found), memories_(hardware.memories.size()) {}

  void run() {
    const auto opening = by_step(program_, program_.buffers, &Buffer::first);
    const auto closing = by_step(program_, program_.buffers, &Buffer::last);
    for (StepId id = 0; id < std::ssize(program_.steps); ++id) {
      check_sizes(id, opening[id]);
      for (const Buffer* buffer : opening[id]) open(*buffer);
      for (std::size_t memory = 0; memory < memories_.size(); ++memory)
        check_memory(id, memory, opening[id], closing[id]);
      for (const Buffer* buffer : closing[id]) close(*buffer);
    }
  }

 private:
  using Keyed = std::set<std::pair<Bytes, const Buffer*>>;

  /// The buffers that live in one memory now.
  struct Live {
    Bytes bytes = 0;
    Keyed by_size;
    Keyed by_address;
  };

  void open(const Buffer& buffer) {
    Live& live = memories_[buffer.memory];
    live.bytes = checked_add(live.bytes, buffer.bytes);
    live.by_size.emplace(buffer.bytes, &buffer);
  }

  void close(const Buffer& buffer) {
    Live& live = memories_[buffer.memory];
    live.bytes -= buffer.bytes;
    live.by_size.erase({buffer.bytes, &buffer});
    live.by_address.erase({buffer.address, &buffer});
  }

  Tenant tenant_of(const Buffer& buffer) const {
    if (buffer.contents == Contents::activation) return {program_.activations[buffer.owner].tensor};
    return {kNoTensor, buffer.operand};
  }

  /// The loop that is best cut to shrink a buffer.
  std::optional<Loop> loop_to_cut(const Buffer& buffer) const {
    if (buffer.contents == Contents::slices) return Loop::rows;
    if (buffer.contents == Contents::activation) {
      const bool banded = program_.activations[buffer.owner].residence == Residence::banded;
      return banded ? std::optional(Loop::rows) : std::nullopt;
    }
    const Step& step = program_.steps[buffer.owner];
    if (buffer.contents != Contents::tiles || step.bands.count == 0) return std::nullopt;
    if (holds_open_sums(buffer)) return Loop::channels;
    const Nest& nest = program_.bands_of(step).front().nest;
    return std::ranges::max(kLoops, {}, [&](Loop loop) {
      return indexes(loop, buffer.operand) ? tile_size(nest, program_.tiling_of(step), loop) : 0;
    });
  }

  /// Whether it is large because a reduction's loop lies outside a loop over outputs.
  bool holds_open_sums(const Buffer& buffer) const {
    if (buffer.contents != Contents::tiles || buffer.operand != Operand::outputs) return false;
    const Step& step = program_.steps[buffer.owner];
    const Tiling& tiling = program_.tiling_of(step);
    bool reducing = false;
    for (const Loop loop : tiling.order) {
      if (step.bands.count == 0 || tile_count(program_.bands_of(step).front().nest, tiling, loop) <= 1) continue;
      if (reducing && !kReductionLoops.has(loop)) return tiling.hold[slot(Operand::outputs)];
      reducing = kReductionLoops.has(loop);
    }
    return false;
  }

  void report(Fault fault, StepId id, const Buffer& buffer, Bytes needed, Bytes available, Tenant other = {}) {
    found_.push_back({fault, program_.steps[id].layer, loop_to_cut(buffer), static_cast<std::size_t>(buffer.memory),
                      tenant_of(buffer), other, needed, available});
  }

  /// Whether a buffer there holds what all cores need. A program with fixed tiles gives each core a whole memory, even
  /// a shared one, and the hardware's warnings say so.
  bool is_pooled(const Memory& memory) const { return memory.shared && program_.freedom == Freedom::tiles; }

  /// The bytes that the tiles of one transfer need at the on-chip end.
  Bytes bytes_for(const Step& step, const Band& band, const Transfer& transfer, const Memory& memory) const {
    const Tiling& tiling = program_.tiling_of(step);
    const auto bits = static_cast<double>(step.uses[slot(transfer.operand)].bits);
    const double elements =
        tile_elements(band.nest, tiling, transfer.operand, is_pooled(memory) ? Grid{} : hardware_.grid,
                      static_cast<double>(memory.row_bytes) * 8 / bits);
    const bool brings_constants = transfer.operand == (step.multiplies() ? Operand::weights : Operand::inputs);
    const double bytes =
        elements * std::max(transfer.share - (brings_constants ? step.constant_share : 0), 0.0) * bits / 8;
    return checked_round(std::floor(bytes) * static_cast<double>(tiles_resident(band.nest, tiling, transfer.operand)));
  }

  Bytes bytes_for(const Activation& activation, const Buffer& buffer) const {
    std::int64_t elements = activation.shape.elements();
    if (activation.residence == Residence::banded || activation.banded_copy) {
      std::int64_t tallest = 0;
      for (const Band& band : program_.bands_of(program_.steps[activation.producer]))
        tallest = std::max(tallest, band.nest.outputs());
      elements = std::min(elements, tallest);
    }
    // A cache that the host keeps only visits the chip.
    if (activation.state && program_.steps[activation.producer].kind != StepKind::host)
      elements = checked_mul(elements, program_.steps[activation.producer].repeats);
    return packed_bytes(elements, buffer.bits) /
           (is_pooled(hardware_.memories[buffer.memory]) ? 1 : hardware_.grid.cores());
  }

  void check_sizes(StepId id, std::span<const Buffer* const> opening) {
    ByOperand<const Buffer*> tiles{};
    for (const Buffer* buffer : opening) {
      if (buffer->contents == Contents::tiles) tiles[slot(buffer->operand)] = buffer;
      if (buffer->contents != Contents::activation) continue;
      const Bytes needed = bytes_for(program_.activations[buffer->owner], *buffer);
      if (buffer->bytes < needed) report(Fault::undersized, id, *buffer, needed, buffer->bytes);
    }
    const Step& step = program_.steps[id];
    for (const Band& band : program_.bands_of(step)) {
      for (const Transfer& transfer : program_.transfers_of(band)) {
        if (transfer.share == 0 || !program_.levels_of(step).front().holds(transfer.operand)) continue;
        // Riders take their operands as they come, and held weights have a buffer of their own.
        if (transfer.cargo == Cargo::side_inputs || (step.holds_weights && transfer.operand == Operand::weights))
          continue;
        const MemoryId memory = transfer.is_load() ? transfer.destination : transfer.source;
        const Buffer none{.contents = Contents::tiles, .operand = transfer.operand, .memory = memory, .owner = id};
        const Buffer* buffer = tiles[slot(transfer.operand)];
        if (buffer == nullptr || buffer->memory != memory) buffer = &none;
        const Bytes needed = bytes_for(step, band, transfer, hardware_.memories[memory]);
        if (buffer->bytes < needed) report(Fault::undersized, id, *buffer, needed, buffer->bytes);
      }
    }
  }

  void check_memory(StepId id, std::size_t index, std::span<const Buffer* const> opening,
                    std::span<const Buffer* const> closing) {
    const auto sum_over = [index](std::span<const Buffer* const> buffers, Bytes Buffer::*amount) {
      Bytes sum = 0;
      for (const Buffer* buffer : buffers)
        sum += static_cast<std::size_t>(buffer->memory) == index ? buffer->*amount : 0;
      return sum;
    };
    Live& live = memories_[index];
    const Bytes size = hardware_.memories[index].size_bytes;
    // A result can take the place only of what ends here.
    const Bytes total =
        live.bytes - std::min(sum_over(opening, &Buffer::in_place_bytes), sum_over(closing, &Buffer::bytes));
    if (total > size) {
      const Buffer& largest = *live.by_size.rbegin()->second;
      report(holds_open_sums(largest) ? Fault::accumulation : Fault::capacity, id, largest, total, size);
    }
    for (const Buffer* buffer : opening) {
      if (static_cast<std::size_t>(buffer->memory) != index || buffer->address == kNoAddress) continue;
      const auto place = live.by_address.emplace(buffer->address, buffer).first;
      // Where they cannot fit, no addresses would do.
      if (total <= size) check_address(id, live.by_address, place);
    }
  }

  void check_address(StepId id, const Keyed& placed, Keyed::const_iterator place) {
    const Buffer& buffer = *place->second;
    const Memory& memory = hardware_.memories[buffer.memory];
    if (buffer.address % memory.alignment_bytes != 0)
      report(Fault::alignment, id, buffer, memory.alignment_bytes, buffer.address);
    if (const Bytes end = buffer.address + buffer.bytes; end > memory.size_bytes)
      report(Fault::out_of_bounds, id, buffer, end, memory.size_bytes);
    const auto check_pair = [&](const Buffer& lower, const Buffer& upper) {
      const Bytes end = lower.address + lower.bytes;
      if (end > upper.address && upper.bytes > 0)
        report(Fault::overlap, id, lower, end, upper.address, tenant_of(upper));
    };
    if (place != placed.begin()) check_pair(*std::prev(place)->second, buffer);
    if (std::next(place) != placed.end()) check_pair(buffer, *std::next(place)->second);
  }

  const Program& program_;
  const Hardware& hardware_;
  std::vector<Violation>& found_;
  std::vector<Live> memories_;
};

}  // namespace

void check_occupancy(const Program& program, const Hardware& hardware, std::vector<Violation>& found) {
  Occupancy(program, hardware, found).run();
}

}  // namespace ledge::verifier
