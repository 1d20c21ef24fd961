#include "report/words/array_causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/array_rules.hpp"
#include "program/cost/array_work.hpp"
#include "program/cost/dma.hpp"
#include "program/cost/folding.hpp"
#include "report/words/sweep.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// One step, and how it lies on the array.
struct Site {
  const Evaluation& evaluation;
  const Hardware& hardware;
  const Step& step;
  StepFolding tile;
};

std::string loop_words(LoopSet loops, const Nest& nest) {
  std::vector<std::string_view> words;
  if (!(loops & kPixelLoops).empty()) words.emplace_back("output positions");
  if (loops.has(Loop::channels) && (nest.channels > 1 || nest.groups == 1)) words.emplace_back("input channels");
  const auto is_long = [&](Loop loop) { return loops.has(loop) && extent_of(nest, loop) > 1; };
  if (is_long(Loop::kernel_rows) || is_long(Loop::kernel_columns)) words.emplace_back("kernel positions");
  if (loops.has(Loop::filters) && (nest.filters > 1 || !is_long(Loop::groups))) words.emplace_back("filters");
  if (is_long(Loop::groups)) words.emplace_back("groups");
  return words.empty() ? "channels" : join(words, " x ");
}

std::string side_words(const Site& site, bool rows) {
  const StepFolding& tile = site.tile;
  if (!tile.loops.on_array) {
    return fmt::format("It runs on the {} vector lanes, {} at a time.", tile.columns,
                       counted(tile.folding.on_columns, "element"));
  }
  const LoopSet loops = rows ? tile.loops.on_rows : tile.loops.on_columns;
  const std::int64_t side = rows ? tile.rows : tile.columns;
  const std::int64_t share = rows ? tile.folding.on_rows : tile.folding.on_columns;
  // A transposed convolution runs as another nest, which only its bands hold.
  const Nest& nest = site.step.nest.transposed ? site.evaluation.program.bands_of(site.step)[0].nest : site.step.nest;
  std::int64_t whole = 1;
  for (const Loop loop : loops) whole = checked_mul(whole, extent_of(nest, loop));
  const std::string_view noun = rows ? "row" : "column";
  const std::int64_t idle = round_up(whole, side) - whole;
  std::string text = fmt::format("Its {} lie along the array's {}s: {} {}{} {} of {}", loop_words(loops, nest), noun,
                                 counted(whole, noun), idle == 0 ? "fill" : "need", whole == 1 ? "s" : "",
                                 counted(ceil_div(whole, side), "fold"), side);
  text += idle == 0 ? "." : fmt::format(", with {} idle{}.", format_count(idle), whole > side ? " in the last" : "");
  if (share < whole && share % side != 0) {
    text += fmt::format(" A tile gives a core {} of them, in {}.", format_count(share),
                        counted(ceil_div(share, side), "fold"));
  }
  return text;
}

std::string folds_words(const StepFolding& tile) {
  return fmt::format("{} of {} x {} folds", counted(tile.tiles, "tile"), format_count(tile.folding.row_folds),
                     format_count(tile.folding.column_folds));
}

std::string work_words(const Site& site) {
  const std::int64_t cores = site.hardware.grid.cores();
  if (!site.tile.loops.on_array) {
    return fmt::format("It makes {} on {}.", counted(site.step.nest.outputs(), "output"),
                       counted(cores * site.tile.columns, "vector lane"));
  }
  return fmt::format("The useful work is {} over {}.", counted(site.step.nest.macs(), "multiply-accumulate"),
                     counted(cores * site.hardware.array.rows * site.hardware.array.columns, "multiplier"));
}

std::string fill_words(const StepFolding& tile) {
  const std::string start =
      fmt::format("It runs {}, each streaming {}.", folds_words(tile), counted(tile.folding.in_time, "position"));
  if (tile.loops.fold_overhead > 0) {
    return fmt::format("{} Each fold takes {} more to load, fill and drain.", start,
                       counted(tile.loops.fold_overhead, "cycle"));
  }
  if (tile.loops.fill_cycles + tile.loops.shortest_fold == 0) return "Nothing has to fill or drain.";
  return fmt::format("{} Folds run back to back, at least {} apart, and the array fills once, in {}.", start,
                     counted(std::max(tile.loops.shortest_fold, 1), "cycle"), counted(tile.loops.fill_cycles, "cycle"));
}

std::string issue_words(const StepFolding& tile) {
  const ArrayLoops& loops = tile.loops;
  std::string costs;
  const auto add = [&costs](double cycles, std::string_view what) {
    if (cycles > 0) costs += fmt::format("{} {:.4g} {}", costs.empty() ? "" : ",", cycles, what);
  };
  add(loops.start_cycles, "to start the layer");
  add(loops.tile_issue_cycles, "to issue each tile");
  add(loops.commands.shortest_cycles, "at least for an array command");
  add(loops.commands.overhead_cycles, "after each command");
  if (costs.empty()) return "Its commands cost nothing.";
  std::string text =
      fmt::format("It runs {}, each streaming {}", folds_words(tile), counted(tile.folding.in_time, "position"));
  if (loops.commands.longest > 0) text += fmt::format(" in commands of up to {}", loops.commands.longest);
  if (loops.commands.within_row) text += ", one output row at a time";
  return fmt::format("{}. In cycles, it takes{}.", text, costs);
}

std::string cores_words(const Site& site) {
  const Grid& grid = site.hardware.grid;
  const Tiling& tiling = site.evaluation.program.tiling_of(site.step);
  if (grid.cores() == 1) return "There is one core.";
  if (!tiling.spread) return fmt::format("Its {} are dealt out to {} cores.", folds_words(site.tile), grid.cores());
  std::string text;
  for (const Loop loop : kLoops) {
    const std::int64_t ways = tiling.ways(loop, grid);
    if (ways == 1) continue;
    const std::int64_t extent = extent_of(site.evaluation.program.bands_of(site.step)[0].nest, loop);
    const std::int64_t tile = tiling.tile[slot(loop)];
    text += fmt::format("{} {} {} among {} cores", text.empty() ? "Each tile shares" : ", and",
                        format_count(tile == 0 ? extent : std::min(tile, extent)), kLoopNames[slot(loop)], ways);
  }
  return text + '.';
}

/// Of the transfer that wastes the most on bursts that it does not fill.
std::string burst_words(std::span<const Transfer* const> transfers, Bytes burst) {
  const auto run_of = [&](const Transfer* t) {
    return t->requests >= 0 && t->row_bytes > 0 ? t->row_bytes : ceil_div(t->bytes, t->parts);
  };
  const auto waste = [&](const Transfer* t) {
    return static_cast<double>(t->bytes) * static_cast<double>(round_up(run_of(t), burst) - run_of(t)) /
           static_cast<double>(run_of(t));
  };
  constexpr double kLeastWaste = 0.05;
  const Transfer* const worst = std::ranges::max(transfers, {}, waste);
  if (waste(worst) < kLeastWaste * static_cast<double>(worst->bytes)) return "";
  return fmt::format(" Each contiguous {} of its {} needs {} of {}.", format_bytes(run_of(worst)),
                     kOperandNames[slot(worst->operand)], counted(ceil_div(run_of(worst), burst), "burst"),
                     format_bytes(burst));
}

/// "1.00 MiB to and from off-chip memory in 8 parts, which takes 1.05 ms at a bandwidth of 1 GB/s".
std::string traffic_words(std::span<const Transfer* const> transfers, const Channel& channel) {
  Bytes bytes = 0;
  std::int64_t parts = 0;
  for (const Transfer* const transfer : transfers) {
    bytes = checked_add(bytes, transfer->bytes);
    parts = checked_add(parts, transfer->parts);
  }
  const std::string way = channel.memory != nullptr ? fmt::format("over the channel to '{}'", printable(channel.name))
                          : channel.name == "link"  ? "to and from off-chip memory"
                                                    : "over the weights' own channel";
  std::string text = fmt::format("{} {} in {}", format_bytes(bytes), way, counted(parts, "part"));
  const double rate = channel.load_bytes_per_second;
  if (rate == 0) return text;
  return fmt::format("{}, which takes {} at a bandwidth of {}", text,
                     format_time(checked_round(real(bytes) / rate * 1e9)),
                     format_quantity(rate, Unit::bytes_per_second));
}

std::string stall_words(const Site& site) {
  const Program& program = site.evaluation.program;
  const LayerEstimate& layer = site.evaluation.estimate.layers[site.step.layer];
  const Channels channels(site.hardware);
  ByOperand<std::vector<const Transfer*>> transfers;  // By `Channel::id`.
  double requests = 0;
  double request_cycles = 0;
  for (const Band& band : program.bands_of(site.step)) {
    for (const Transfer& transfer : program.transfers_of(band)) {
      if (!transfer.crosses_link() || transfer.bytes == 0 || transfer.timing == Timing::untimed) continue;
      const Channel& channel = channel_of(transfer, site.step, channels);
      transfers[channel.id].push_back(&transfer);
      if (transfer.requests < 0) continue;
      requests += program.requests[transfer.requests].count;
      request_cycles += dma_cycles(program.requests[transfer.requests], transfer.is_store(), channel, site.hardware);
    }
  }
  const auto time_of = [&](double cycles) { return format_time(checked_round(cycles * 1e9 / site.hardware.clock_hz)); };
  std::string traffic;
  std::string bursts;
  for (const Operand first : kOperands) {
    if (transfers[slot(first)].empty()) continue;
    traffic += (traffic.empty() ? "" : ", and ") + traffic_words(transfers[slot(first)], channels[first]);
    bursts += burst_words(transfers[slot(first)], channels[first].burst_bytes);
  }
  std::string text = "Nothing moves on or off chip while it computes.";
  if (!traffic.empty()) {
    text =
        fmt::format("Its {} move{} {}, against {} of compute.{}", counted(site.tile.tiles, "tile"),
                    site.tile.tiles == 1 ? "s" : "", traffic, time_of(real(layer.compute) / site.step.repeats), bursts);
  }
  if (requests > 0) {
    text += fmt::format(" Row by row, that is {}, which keep the DMA busy for {}.",
                        counted(checked_round(requests), "request"), time_of(request_cycles));
  }
  if (const Cycles cycles = layer.stalls[slot(StallCause::link_latency)])
    text += fmt::format(" It waits {} for the latency of off-chip memory.", time_of(real(cycles) / site.step.repeats));
  if (site.step.repeats > 1) text += fmt::format(" That is in each of {} blocks.", format_count(site.step.repeats));
  return text;
}

std::string bandwidth_words(const Site& site) {
  const LayerEstimate& layer = site.evaluation.estimate.layers[site.step.layer];
  if (layer.bound.memory == kOffChip) return "No memory on the chip limits its bandwidth.";
  const auto time_of = [&](Cycles cycles) {
    return format_time(checked_round(real(cycles) * 1e9 / site.hardware.clock_hz));
  };
  const Memory& memory = site.hardware.memories[layer.bound.memory];
  std::string text = fmt::format(
      "The busiest memory on the chip is '{}', which moves {:.4g} B a cycle{} and needs {}, against {} of "
      "compute.",
      printable(memory.name), memory.bytes_per_cycle(site.hardware.clock_hz),
      memory.instances > 1 ? " in each instance" : "", time_of(layer.bound.cycles), time_of(layer.compute));
  if (layer.stalls[slot(StallCause::bank_conflict)] > std::max<Cycles>(layer.bound.cycles - layer.compute, 0) &&
      site.step.levels.count > 1) {
    text += " The array also stands still while a memory with one buffer is filled.";
  }
  return text;
}

std::string core_sums_words(const Site& site) {
  const Grid& grid = site.hardware.grid;
  const std::int64_t ways = site.evaluation.program.tiling_of(site.step).ways(Loop::channels, grid);
  if (ways == 1) return "Each core adds up its own sums.";
  return fmt::format("{} cores share its input channels, and exchange their sums at {}.", ways,
                     format_quantity(grid.sum_bytes_per_second, Unit::bytes_per_second));
}

/// Where loops are split among instances of a memory, and not folded.
std::string split_words(const Site& site, bool rows) {
  const std::size_t side = rows ? 0 : 1;
  std::vector<std::string> factors;
  for (const Loop loop : kLoops) {
    std::int64_t ways = 1;
    for (const Level& level : site.evaluation.program.levels_of(site.step)) ways *= level.split.sides[side][slot(loop)];
    if (ways > 1) factors.push_back(fmt::format("{} {} ways", replace_all(kLoopNames[slot(loop)], "_", " "), ways));
  }
  const std::string parts = fmt::format("the array's {} {}", site.step.array.parts[side], rows ? "rows" : "columns");
  if (factors.empty()) return fmt::format("No loop is split among {} of instances.", parts);
  return fmt::format("Among {} of instances, it splits its {}.", parts, fmt::join(factors, " and its "));
}

}  // namespace

std::string describe_on_array(Rule rule, LayerId layer, const Evaluation& evaluation) {
  const Hardware& hardware = *evaluation.hardware;
  if (hardware.has_vendor_compiler()) return "";
  if (rule == Rule::clock) {
    return fmt::format("The array computes for {} at {}.", counted(evaluation.estimate.compute_cycles, "cycle"),
                       format_quantity(hardware.clock_hz, Unit::hertz));
  }
  const bool waits = rule == Rule::memory_stall || rule == Rule::memory_bandwidth;
  if (rule != Rule::compute && !waits && !is_array_overhead(rule)) return "";
  const std::vector<Step>& steps = evaluation.program.steps;
  const auto step = std::ranges::find(steps, layer, &Step::layer);
  if (step == steps.end() || step->bands.count == 0) return "";
  const Site site{evaluation, hardware, *step, folding_of(evaluation.program, *step, hardware)};
  switch (rule) {
    case Rule::idle_rows: return step->array.parts[0] > 1 ? split_words(site, true) : side_words(site, true);
    case Rule::idle_columns: return step->array.parts[1] > 1 ? split_words(site, false) : side_words(site, false);
    case Rule::idle_cores: return cores_words(site);
    case Rule::fill_and_drain: return fill_words(site.tile);
    case Rule::issue: return issue_words(site.tile);
    case Rule::memory_stall: return stall_words(site);
    case Rule::memory_bandwidth: return bandwidth_words(site);
    case Rule::core_sums: return core_sums_words(site);
    default: return work_words(site);
  }
}

}  // namespace ledge
