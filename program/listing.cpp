#include "program/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "program/cost/array_work.hpp"
#include "program/cost/nested_loops.hpp"

namespace ledge {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

constexpr ByBandAxis<std::string_view> kBandAxisNames{"groups", "batch", "columns", "rows", "keys"};

class Listing {
 public:
  Listing(const Program& program, const Hardware& hardware, const ProgramNames& names)
      : program_(program),
        hardware_(hardware),
        names_(names),
        buffers_(program.steps.size()),
        transfers_(program.steps.size()) {
    for (const Buffer& buffer : program.buffers) {
      buffers_[buffer.contents == Contents::activation ? buffer.first : buffer.owner].push_back(&buffer);
    }
    for (const Transfer& transfer : program.transfers) {
      if (!is_beside_compute(transfer.timing)) transfers_[transfer.step].push_back(&transfer);
    }
  }

  std::string run() {
    std::int32_t call = -1;
    for (const Stage& stage : program_.stages) {
      const std::int32_t subgraph = program_.steps[stage.steps.first].subgraph;
      if (subgraph != call || stage.steps.first == 0) {
        line(0, "\n{}:", subgraph < 0 ? "on the host" : fmt::format("accelerator call {}", subgraph + 1));
      }
      call = subgraph;
      if (stage.bands > 1 && stage.cut >= 0) {
        list_cut(stage);
      } else if (stage.bands > 1) {
        line(1, "for band in range({}):  # {} down, {} across; {} fused", stage.bands, stage.bands / stage.bands_across,
             stage.bands_across, counted(stage.steps.count, "step"));
      } else if (stage.steps.count > 1) {
        line(1, "fused:");
      }
      const int depth = stage.bands > 1 || stage.steps.count > 1 ? 2 : 1;
      for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) list_step(id, program_.cut_of(stage), depth);
    }
    return std::move(text_);
  }

 private:
  template <typename... Args>
  void line(int depth, fmt::format_string<Args...> format, Args&&... args) {
    text_.append(2 * static_cast<std::size_t>(depth), ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  std::string_view memory_name(MemoryId memory) const {
    return memory == kOffChip ? std::string_view("off chip") : hardware_.memories[memory].name;
  }

  std::string name_of(ActivationId id) const { return "'" + names_.tensor(program_.activations[id].tensor) + "'"; }

  std::string operand_list(std::span<const ActivationId> ids) const {
    std::vector<std::string> all;
    for (const ActivationId id : ids) all.push_back(name_of(id) + ' ' + to_string(program_.activations[id].shape));
    return fmt::format("{}", fmt::join(all, ", "));
  }

  void list_cut(const Stage& stage) {
    const BandCut& cut = program_.cut_of(stage);
    std::vector<std::string> loops;
    for (const BandAxis axis : kBandAxes) {
      if (!cut.cuts(axis)) continue;
      loops.push_back(
          fmt::format("{} of {} {}", cut.trips[slot(axis)], cut.size[slot(axis)], kBandAxisNames[slot(axis)]));
    }
    line(1, "for band in range({}):  # {}; {} fused{}", stage.bands, fmt::join(loops, " x "),
         counted(stage.steps.count, "step"), cut.keeps_halos ? ", with line buffers" : "");
  }

  /// "in 3 bands, at rows 1:4".
  std::string place_of(const Band& band, const BandCut& cut) const {
    if (band.box < 0) return "in the next " + counted(band.count, "band");
    std::string text = "in " + counted(band.count, "band");
    for (const BandAxis axis : kBandAxes) {
      const Interval trips = program_.boxes[band.box][slot(axis)];
      if (trips.size() < cut.trips[slot(axis)])
        text += fmt::format(", at {} {}:{}", kBandAxisNames[slot(axis)], trips.first, trips.end);
    }
    return text;
  }

  void list_step(StepId id, const BandCut& cut, int depth) {
    const Step& step = program_.steps[id];
    line(depth, "step {}, {} '{}': {} -> {}", id, to_string(step.op), names_.layer(step.layer),
         operand_list(program_.inputs_of(step)), operand_list(program_.outputs_of(step)));
    for (const Buffer* buffer : buffers_[id]) list_buffer(*buffer, depth + 1);
    list_outer_transfers(id, true, depth + 1);
    if (step.kind == StepKind::view) line(depth + 1, "# a view: nothing is computed");
    if (step.rides) return line(depth + 1, "# rides on each finished tile of the product before it");
    const std::span<const Band> bands = program_.bands_of(step);
    for (const Band& band : bands) {
      if (bands.size() > 1) line(depth + 1, "{}:", place_of(band, cut));
      list_band(step, band, depth + (bands.size() > 1 ? 2 : 1));
    }
    list_outer_transfers(id, false, depth + 1);
  }

  void list_buffer(const Buffer& buffer, int depth) {
    std::string what = "working space";
    std::string life;
    if (buffer.contents == Contents::activation) {
      what = name_of(buffer.owner);
      life = fmt::format(", until step {}", buffer.last);
    } else if (buffer.contents == Contents::parameters) {
      what = "weights";
      life = program_.steps[buffer.owner].holds_weights ? ", held from band to band" : ", kept between inferences";
    } else if (buffer.contents == Contents::early_tile) {
      what = fmt::format("the first tile of {}", kOperandNames[slot(buffer.operand)]);
      life = fmt::format(", loaded while step {} ends", buffer.first);
    } else if (buffer.contents == Contents::tiles || buffer.contents == Contents::inner_tiles) {
      what = fmt::format("{} of {}", counted(buffer.copies, "tile"), kOperandNames[slot(buffer.operand)]);
    } else if (buffer.contents == Contents::slices) {
      what = buffer.copies > 1 ? fmt::format("{} slices of {}", buffer.copies, kOperandNames[slot(buffer.operand)])
                               : "one slice of its operands";
    }
    const bool each_core = hardware_.grid.cores() > 1 && !hardware_.memories[buffer.memory].shared;
    line(depth, "buffer {}{}: {}, {}-bit, {}{}{}", memory_name(buffer.memory),
         buffer.address == kNoAddress ? "" : fmt::format("[{}:{}]", buffer.address, buffer.address + buffer.bytes),
         what, buffer.bits, format_bytes(buffer.bytes),
         hardware_.memories[buffer.memory].instances > 1 ? " an instance"
         : each_core                                     ? " a core"
                                                         : "",
         life);
  }

  void list_outer_transfers(StepId id, bool loads, int depth) {
    // A step's instructions are booked in parts, by cause, and sent as one.
    for (const Timing timing : {Timing::first_inference, Timing::before_call}) {
      Transfer all{.timing = timing, .cargo = Cargo::instructions};
      for (const Transfer* transfer : transfers_[id]) {
        if (transfer->cargo == Cargo::instructions && transfer->timing == timing) all.bytes += transfer->bytes;
      }
      if (loads && all.bytes > 0) list_transfer(all, depth);
    }
    for (const Transfer* transfer : transfers_[id]) {
      if (transfer->cargo != Cargo::instructions && transfer->is_load() == loads) list_transfer(*transfer, depth);
    }
  }

  static std::string_view remark_on(const Transfer& transfer) {
    switch (transfer.timing) {
      case Timing::first_inference: return "in the first inference only";
      case Timing::before_call: return "before the call";
      case Timing::after_call: return "after the call";
      case Timing::before_step:
      case Timing::after_step: return "the array waits";
      case Timing::stream: return "streamed beside the compute";
      case Timing::tile: return transfer.blocks_array ? "the array waits" : "beside the compute";
      case Timing::swap: return "whenever the buffers swap";
      case Timing::untimed: break;
    }
    return transfer.crosses_link() ? "outside the counted cycles" : "on chip";
  }

  void list_transfer(const Transfer& transfer, int depth, std::string_view condition = "") {
    std::string what(kOperandNames[slot(transfer.operand)]);
    if (transfer.activation != kNoActivation) what = name_of(transfer.activation);
    if (transfer.cargo != Cargo::operand)
      what = transfer.cargo == Cargo::instructions ? "instructions" : "partial sums";
    if (transfer.cargo == Cargo::side_inputs) what = "the riders' operands";
    const std::string route =
        transfer.cargo == Cargo::instructions
            ? ""
            : fmt::format(", {} -> {}", memory_name(transfer.source), memory_name(transfer.destination));
    const bool in_rows =
        transfer.crosses_link() && transfer.row_bytes > 0 && transfer.row_bytes < transfer.bytes / transfer.parts;
    line(depth, "{} {}{}{}  # {}{}{}; {}",
         transfer.is_load()    ? "load"
         : transfer.is_store() ? "store"
                               : "move",
         what, route, condition, format_bytes(transfer.bytes),
         transfer.parts > 1 ? " in " + counted(transfer.parts, "part") : "",
         in_rows ? ", rows of " + format_bytes(transfer.row_bytes) : "", remark_on(transfer));
  }

  /// The transfers that are issued inside `loops`, and inside no further one.
  void list_inner_transfers(const Step& step, const Band& band, std::span<const Loop> loops, std::size_t inside,
                            bool loads, int depth) {
    for (const Transfer& transfer : program_.transfers_of(band)) {
      std::size_t wanted = transfer.share > 0 ? loops.size() : 0;
      const bool reloaded = program_.tiling_of(step).reloads && transfer.operand != Operand::outputs;
      while (!reloaded && !transfer.evenly && wanted > 0 && !indexes(loops[wanted - 1], transfer.operand)) --wanted;
      if (wanted != inside || transfer.is_load() != loads) continue;
      const bool revisited =
          std::ranges::any_of(loops.first(inside), [&](Loop l) { return !indexes(l, transfer.operand); });
      std::string_view condition;
      if (transfer.cargo == Cargo::partial_sums) {
        condition = loads ? ", if begun" : ", if unfinished";
      } else if (transfer.evenly) {
        condition = ", as the loops inside come to them";
      } else if (revisited && transfer.operand == Operand::outputs) {
        condition = ", once finished";
      } else if (revisited && !reloaded && program_.tiling_of(step).hold[slot(transfer.operand)]) {
        condition = ", at first use";
      }
      list_transfer(transfer, depth, condition);
    }
  }

  void list_band(const Step& step, const Band& band, int depth) {
    if (band.nest.rows == 0) return line(depth, "# nothing to compute");
    const Tiling& tiling = program_.tiling_of(step);
    const TiledNest nest(band.nest, tiling, hardware_.grid);
    std::vector<Loop> loops;
    std::ranges::copy_if(tiling.order, std::back_inserter(loops), [&](Loop loop) { return nest[loop].trips > 1; });
    for (std::size_t inside = 0; inside <= loops.size(); ++inside) {
      const int here = depth + static_cast<int>(inside);
      list_inner_transfers(step, band, loops, inside, true, here);
      if (inside == loops.size()) break;
      const TiledLoop& loop = nest[loops[inside]];
      line(here, "for {} in range(0, {:.0f}, {:.0f}):", kLoopNames[slot(loops[inside])], loop.extent, loop.tile);
    }
    list_tile(step, band, nest, depth + static_cast<int>(loops.size()));
    for (std::size_t inside = loops.size() + 1; inside-- > 0;) {
      list_inner_transfers(step, band, loops, inside, false, depth + static_cast<int>(inside));
    }
  }

  /// "16 channels x 3 kernel_rows", of one core's share.
  static std::string shares_of(const TiledLoops& nest, LoopSet loops) {
    std::vector<std::string> factors;
    for (const Loop loop : loops) {
      const double share = nest[slot(loop)]->share;
      if (share != 1) factors.push_back(fmt::format("{:.0f} {}", share, kLoopNames[slot(loop)]));
    }
    return factors.empty() ? "1" : fmt::format("{}", fmt::join(factors, " x "));
  }

  /// Returns the depth inside its loops.
  int list_level(const NestedLoops& loops, const Level& level, std::size_t index, int depth) {
    for (const Loop loop : level.tiling.order) {
      const std::int64_t extent = loops.at(index - 1, loop).piece;
      const std::int64_t tile = level.tiling.tile[slot(loop)];
      if (tile > 0 && tile < extent) line(depth++, "for {} in range(0, {}, {}):", kLoopNames[slot(loop)], extent, tile);
    }
    for (const Loop loop : kLoops) {
      const LevelCut& cut = loops.at(index, loop);
      if (cut.most_ways == 1) continue;
      line(depth++, "parallel over {} {}: {} {} each", cut.most_ways,
           level.memory_level == kCellLevel ? "cells" : "instances", cut.piece, kLoopNames[slot(loop)]);
    }
    for (const Operand operand : kOperands) {
      if (!level.holds(operand)) continue;
      line(depth, "hold {} in {}", kOperandNames[slot(operand)], memory_name(level.memories[slot(operand)]));
    }
    return depth;
  }

  void list_tile(const Step& step, const Band& band, const TiledNest& nest, int depth) {
    for (const Loop loop : kLoops) {
      if (nest[loop].cores <= 1) continue;
      line(depth++, "parallel over {:.0f} cores: {:.0f} of {:.0f} {} each", nest[loop].cores, nest[loop].share,
           nest[loop].tile, kLoopNames[slot(loop)]);
    }
    const std::span<const Level> levels = program_.levels_of(step);
    const NestedLoops loops(band.nest, levels, hardware_.grid);
    for (std::size_t index = 1; index < levels.size(); ++index) depth = list_level(loops, levels[index], index, depth);
    list_array(step.array, loops.innermost(), depth);
  }

  void list_array(const ArrayLoops& array, const TiledLoops& nest, int depth) {
    const auto [rows, columns] = sides_of(array, hardware_);
    if (array.parts != ArrayLoops().parts && rows * columns == 1)
      return line(depth, "multiply {}", shares_of(nest, kAllLoops));
    if (array.dealt != DealtFolds::none && hardware_.grid.cores() > 1) {
      line(depth++, "parallel over {} cores: the folds in turn", hardware_.grid.cores());
    }
    if (product_over<&TiledLoop::share>(nest, array.repeated()) > 1) {
      line(depth++, "for each of {}:", shares_of(nest, array.repeated()));
    }
    const auto side = [&](LoopSet loops, std::int64_t length, std::string_view name) {
      const std::int64_t folds = ceil_div(checked_round(product_over<&TiledLoop::share>(nest, loops)), length);
      line(depth++, "on {} {}: {}, in {}", length, name, shares_of(nest, loops), counted(folds, "fold"));
    };
    if (array.on_array) {
      side(array.on_rows, checked_round(rows), "array rows");
      side(array.on_columns, checked_round(columns), "array columns");
    } else {
      side(array.on_columns, hardware_.array.vector_lanes, "vector lanes");
    }
    if (array.flat()) return;
    line(depth, "stream {}{}", shares_of(nest, array.streamed),
         array.fold_overhead > 0 ? fmt::format("  # and {} to fill and drain", counted(array.fold_overhead, "cycle"))
                                 : "");
  }

  const Program& program_;
  const Hardware& hardware_;
  const ProgramNames& names_;
  std::vector<std::vector<const Buffer*>> buffers_;      ///< By the step at which they are listed.
  std::vector<std::vector<const Transfer*>> transfers_;  ///< By step, without those that run beside its compute.
  std::string text_;
};

}  // namespace

std::string list_program(const Program& program, const Hardware& hardware, const ProgramNames& names) {
  return Listing(program, hardware, names).run();
}

}  // namespace ledge
