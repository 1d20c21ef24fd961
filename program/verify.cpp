#include "program/verify.hpp"

#include <algorithm>

#include "program/tile_cost.hpp"

namespace ledge {
namespace {

/// The bytes that a tenant occupies during one step.
struct Lease {
  Tenant tenant;
  std::size_t memory = 0;
  Bytes offset = 0;
  Bytes bytes = 0;
  std::optional<Loop> widest;  ///< The loop whose tile is best cut to shrink it.
  bool open_sums = false;      ///< Whether it holds more than the tile in hand because `channels` is not innermost.
};

class Verifier {
 public:
  Verifier(const Program& program, const Hardware& hardware) : program_(program), hardware_(hardware) {}

  std::vector<Violation> run() {
    check_stages();
    if (!found_.empty()) return found_;
    for (StepId id = 0; id < std::ssize(program_.steps); ++id) check_operands(id);
    if (!found_.empty()) return found_;

    list_arrivals();
    for (const Stage& stage : program_.stages) {
      check_bands(stage);
      for (StepId id = stage.steps.first; id < stage.steps.end(); ++id)
        check_halos(program_.steps[id], stage.bands > 1);
      if (hardware_.mapping == MappingPolicy::search) check_tiled_stage(stage);
      if (hardware_.mapping == MappingPolicy::spatial_split) check_split_stage(stage);
    }
    return found_;
  }

 private:
  std::size_t index_of(const Memory& memory) const { return &memory - hardware_.memories.data(); }

  void check_stages() {
    StepId next = 0;
    for (const Stage& stage : program_.stages) {
      if (stage.steps.first != next || stage.steps.count < 1 || stage.bands < 1) {
        found_.push_back({.fault = Fault::stage_order, .needed = next, .available = stage.steps.first});
      }
      next = stage.steps.end();
    }
    const auto steps = std::ssize(program_.steps);
    if (next != steps) found_.push_back({.fault = Fault::stage_order, .needed = next, .available = steps});
  }

  void check_operands(StepId id) {
    const Step& step = program_.steps[id];
    for (const BufferId input : program_.inputs_of(step)) {
      const Buffer& buffer = program_.buffers[input];
      if (buffer.producer < id && id <= buffer.last_use) continue;
      found_.push_back({.fault = Fault::dead_buffer,
                        .layer = step.layer,
                        .tenant = {buffer.tensor},
                        .needed = id,
                        .available = buffer.producer < id ? buffer.last_use : buffer.producer});
    }
    const Tiling& tiling = step.tiling;
    if (std::ranges::min(tiling.tile) < 0 || !std::ranges::is_permutation(tiling.order, kLoops) ||
        std::ranges::count(tiling.spread, Loop::channels) > 0) {
      found_.push_back({.fault = Fault::bad_tiling, .layer = step.layer});
    }
  }

  void check_bands(const Stage& stage) {
    if (stage.band_rows == 0) return;
    const Step& last = program_.steps[stage.steps.end() - 1];
    const bool tiled = hardware_.mapping == MappingPolicy::search && is_tiled(program_, last);
    const std::int64_t rows = tiled ? tiled_nest(program_, last).rows : last.nest.rows;
    const std::int64_t reached = checked_mul(stage.bands / stage.bands_across, stage.band_rows);
    if (reached >= rows) return;
    found_.push_back({Fault::uncovered, last.layer, Loop::rows, {}, {}, {}, rows, reached});
  }

  void check_split_stage(const Stage& stage) {
    const Memory& memory = hardware_.memory_for(Operand::inputs);
    const StepId end = std::min<StepId>(stage.steps.end(), std::ssize(program_.activation_bytes_per_tile));
    for (StepId id = stage.steps.first; id < end; ++id) {
      const Bytes needed = program_.activation_bytes_per_tile[id];
      if (needed <= memory.size_bytes) continue;
      found_.push_back(
          {Fault::capacity, program_.steps[id].layer, Loop::rows, index_of(memory), {}, {}, needed, memory.size_bytes});
    }
  }

  void list_arrivals() {
    for (BufferId id = 0; id < std::ssize(program_.buffers); ++id) {
      if (program_.buffers[id].bytes_per_tile > 0) waiting_.push_back(id);
    }
    std::ranges::stable_sort(waiting_, std::greater{}, [&](BufferId id) { return program_.buffers[id].producer; });
  }

  void check_tiled_stage(const Stage& stage) {
    std::erase_if(kept_, [&](BufferId id) {
      return std::max(program_.buffers[id].producer, program_.buffers[id].last_use) < stage.steps.first;
    });
    while (!waiting_.empty() && program_.buffers[waiting_.back()].producer < stage.steps.end()) {
      kept_.push_back(waiting_.back());
      waiting_.pop_back();
    }
    const std::vector<std::int64_t> tallest =
        stage.bands > 1 ? tallest_bands(program_, stage) : std::vector<std::int64_t>();
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      const Step& step = program_.steps[id];
      std::vector<Lease> leases = kept_leases(stage, id);
      if (is_tiled(program_, step)) {
        TiledLayer layer = tiled_layer(program_, step, hardware_);
        if (stage.bands > 1) layer = inner_band(layer, tallest[id - stage.steps.first]);
        add_tile_leases(layer, step.tiling, leases);
      }
      for (std::size_t memory = 0; memory < hardware_.memories.size(); ++memory) check_memory(step, memory, leases);
    }
  }

  std::vector<Lease> kept_leases(const Stage& stage, StepId step) const {
    std::vector<Lease> leases;
    for (const BufferId id : kept_) {
      const Buffer& buffer = program_.buffers[id];
      // A whole tensor is needed again by the next band.
      const bool throughout = stage.bands > 1 && buffer.residence != Residence::banded;
      if (!throughout && (step < buffer.producer || step > std::max(buffer.producer, buffer.last_use))) continue;
      leases.push_back({{buffer.tensor},
                        index_of(hardware_.outer_memory_for(Operand::inputs)),
                        buffer.offset,
                        buffer.bytes_per_tile,
                        buffer.residence == Residence::banded ? std::optional(Loop::rows) : std::nullopt});
    }
    return leases;
  }

  void add_tile_leases(const TiledLayer& layer, const Tiling& tiling, std::vector<Lease>& leases) const {
    const CostedTiling costed(layer, hardware_, tiling);
    for (const Operand operand : kOperands) {
      const Bytes bytes = costed.buffer_bytes[slot(operand)];
      if (bytes == 0) continue;
      const Loop widest = std::ranges::max(
          kLoops, {}, [&](Loop loop) { return indexes(loop, operand) ? costed.loop_cuts[slot(loop)].tile : 0; });
      leases.push_back({{kNoTensor, operand},
                        index_of(hardware_.outer_memory_for(operand)),
                        tiling.offsets[slot(operand)],
                        bytes,
                        widest});
      if (operand == Operand::outputs && tiling.hold[slot(operand)]) {
        leases.back().open_sums = TileCost::reuse(costed.cuts, tiling.order, {}).passes[slot(operand)] > 1;
        if (leases.back().open_sums) leases.back().widest = Loop::channels;
      }
    }
  }

  void check_halos(const Step& step, bool banded) {
    if (!is_tiled(program_, step)) return;
    const Nest nest = tiled_nest(program_, step);
    const std::array<Window, 2> windows{row_window(nest), column_window(nest)};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const std::int64_t loaded = step.tiling.halo[axis];
      if (loaded == kKernelHalo || loaded >= windows[axis].halo()) continue;
      // Where the one tile ends in padding, it loses nothing.
      const Loop loop = axis == 0 ? Loop::rows : Loop::columns;
      const Interval all{0, windows[axis].outputs};
      const std::int64_t tile = step.tiling.tile[slot(loop)];
      const bool whole = (tile == 0 || tile >= all.end) && !(axis == 0 && banded);
      if (whole && windows[axis].with_halo(loaded).span(all).end == windows[axis].span(all).end) continue;
      found_.push_back({Fault::halo, step.layer, loop, {}, {}, {}, windows[axis].halo(), loaded});
    }
  }

  void check_memory(const Step& step, std::size_t index, std::vector<Lease> leases) {
    std::erase_if(leases, [&](const Lease& lease) { return lease.memory != index; });
    const Memory& memory = hardware_.memories[index];
    const auto report = [&](Fault fault, const Lease& lease, Bytes needed, Bytes available, Tenant other = {}) {
      found_.push_back({fault, step.layer, lease.widest, index, lease.tenant, other, needed, available});
    };
    Bytes total = 0;
    for (const Lease& lease : leases) total = checked_add(total, lease.bytes);
    // Where they cannot fit, no addresses would do.
    if (total > memory.size_bytes) {
      const Lease largest = std::ranges::max(leases, {}, &Lease::bytes);
      return report(largest.open_sums ? Fault::accumulation : Fault::capacity, largest, total, memory.size_bytes);
    }
    std::ranges::stable_sort(leases, {}, &Lease::offset);
    const Lease* furthest = nullptr;
    for (const Lease& lease : leases) {
      const Bytes end = lease.offset + lease.bytes;
      const bool new_here = lease.tenant.tensor == kNoTensor || makes(step, lease.tenant.tensor);
      if (new_here && lease.offset % memory.alignment_bytes != 0) {
        report(Fault::alignment, lease, memory.alignment_bytes, lease.offset);
      }
      if (new_here && end > memory.size_bytes) report(Fault::out_of_bounds, lease, end, memory.size_bytes);
      const Bytes reach = furthest == nullptr ? 0 : furthest->offset + furthest->bytes;
      if (lease.offset < reach) report(Fault::overlap, *furthest, reach, lease.offset, lease.tenant);
      if (end > reach) furthest = &lease;
    }
  }

  bool makes(const Step& step, TensorId tensor) const {
    return std::ranges::any_of(program_.outputs_of(step),
                               [&](BufferId id) { return program_.buffers[id].tensor == tensor; });
  }

  const Program& program_;
  const Hardware& hardware_;
  std::vector<BufferId> waiting_;  ///< Buffers on chip that no stage has made yet, the next one last.
  std::vector<BufferId> kept_;     ///< Those that live in some step of the current stage.
  std::vector<Violation> found_;
};

}  // namespace

std::vector<Violation> verify(const Program& program, const Hardware& hardware) {
  return Verifier(program, hardware).run();
}

}  // namespace ledge
