// The keys that take an ideal array to a real one. `ledge calibrate` fits those that count cycles.
#include <algorithm>
#include <array>

#include "configs/array_system.hpp"
#include "configs/effects.hpp"

namespace ledge {
namespace {

using namespace effect;

constexpr std::array<std::string_view, 3> kPackedTapNames{"all", "row", "none"};
constexpr std::array<std::string_view, 3> kDmaRowNames{"tiles", "contiguous", "pixels"};
constexpr std::array<std::string_view, 2> kMetadataNames{"indices", "bitmask"};

Field cycles_field(std::string_view key, double& value, std::string_view meaning, Condition condition) {
  return quantity_field(key, value, Unit::none, meaning, condition);
}

std::vector<Field> command_fields(Array& a) {
  return {
      count_field("array.weight_buffers", a.weight_buffers, 1, 2,
                  "With 2, the next stationary operand loads behind the compute, and folds run back to back.",
                  if_systolic),
      count_field("array.weight_rows_per_cycle", a.weight_rows_per_cycle, 1, 1 << 16,
                  "Rows of the stationary operand that enter the array each cycle.", if_operand_is_loaded),
      flag_field("array.drains_outputs", a.drains_outputs,
                 "Whether stationary sums are shifted out a row a cycle, and not read in place.", if_sums_stay),
      choice_field("array.packed_taps", a.packed_taps, kPackedTapNames,
                   "Which taps of a kernel share a fold with the channels: all, those of one kernel row, or none.",
                   of_array_kind),
      flag_field("array.packs_pixels", a.packs_pixels,
                 "Whether one array command may run on from one output row into the next.", of_pixel_packing),
      count_field("array.longest_command", a.longest_command, 0, 1 << 20,
                  "The most that one array command streams, in multiples of array.rows; 0 is any length.",
                  with_command_cost),
      cycles_field("array.shortest_command", a.shortest_command_cycles, "The least cycles that an array command takes.",
                   of_array_kind),
      cycles_field("array.shortest_command_per_row", a.shortest_command_cycles_per_row,
                   "What each row of the array adds to that.", of_array_kind),
      cycles_field("array.command_overhead", a.command_overhead_cycles, "Idle cycles after each array command.",
                   of_array_kind),
  };
}

std::vector<Field> issue_fields(Issue& issue) {
  return {
      cycles_field("issue.layer", issue.layer_cycles, "Cycles that the host takes to start a layer and see it end.",
                   under_search),
      cycles_field("issue.convolution_tile", issue.convolution_tile_cycles,
                   "Cycles that it takes to issue one tile of a convolution, while earlier tiles run.", under_search),
      cycles_field("issue.product_tile", issue.product_tile_cycles, "The same for a tile of any other layer.",
                   under_search),
  };
}

std::vector<Field> dma_fields(Dma& dma) {
  return {
      choice_field("dma.rows", dma.rows, kDmaRowNames,
                   "What the DMA moves in one go: a tile, as if tensors were stored in tiles; each contiguous run of "
                   "the real, channels-last layout; or each pixel and each row of weights by itself.",
                   of_dma_rows),
      bytes_field("dma.request", dma.request_bytes, 0,
                  "The largest request. Requests are aligned blocks of 1, 2, 4... bursts; 0 is one request a row.",
                  with_dma_rows),
      cycles_field("dma.load_cycles", dma.load_cycles, "Cycles for each load request, besides its bursts.",
                   with_dma_rows),
      cycles_field("dma.load_cycles_per_column", dma.load_cycles_per_column,
                   "What each column of the array adds to that, as the scratchpad's rows widen with it.",
                   with_dma_rows),
      cycles_field("dma.store_cycles", dma.store_cycles, "Cycles for each store request, besides its bursts.",
                   with_dma_rows),
      count_field("dma.in_flight", dma.in_flight, 0, 1 << 20,
                  "Requests that wait out their latency side by side; 0 is any number.", of_requests_in_flight),
      bytes_field("dma.convolution_offset", dma.convolution_offset_bytes, 0,
                  "How far past an aligned address the tensors of a convolution start.", of_convolution_offset),
      flag_field("dma.reloads_tiles", dma.reloads_tiles,
                 "Whether every tile loads its inputs and weights, even if they have not changed.", under_search),
      flag_field("dma.loads_skipped", dma.loads_skipped, "Whether the pixels that a stride skips are loaded too.",
                 under_search),
  };
}

std::vector<Field> cache_fields(SystemCache& cache) {
  return {
      bytes_field("system_cache.size", cache.size_bytes, 0, "A cache between the link and DRAM; 0 is none.",
                  of_cache_size),
      bytes_field("system_cache.line", cache.line_bytes, 1, "Its line.", with_cache_misses),
      cycles_field("system_cache.hit_cycles", cache.hit_cycles, "The latency of a request that it serves.", with_cache),
      cycles_field("system_cache.miss_cycles", cache.miss_cycles, "What a load's miss adds to that.", with_cache),
      cycles_field("system_cache.store_miss_cycles", cache.store_miss_cycles, "What a store's miss adds.", with_cache),
      bytes_field("system_cache.outer_size", cache.outer_size_bytes, 0, "A last-level cache behind it; 0 is none.",
                  of_outer_cache),
      cycles_field("system_cache.outer_miss_cycles", cache.outer_miss_cycles, "What a miss there adds again.",
                   with_cache),
      count_field("system_cache.sharpness", cache.sharpness, 1, 64,
                  "Data that is used again hits in the share (size / what came between) to this power.",
                  with_cache_misses),
      flag_field("system_cache.warm", cache.warm,
                 "Whether a layer that fits a cache finds its tensors there, as when it is timed again and again.",
                 with_cache_misses),
  };
}

Effect of_patterns(const KeyScope& scope) {
  return none_if(scope.hardware.has_vendor_compiler(), "`mapping: spatial_split` runs all weights as dense");
}

Effect with_patterns(const KeyScope& scope) {
  const SparseWeights& sparse = scope.hardware.sparsity;
  return both(of_patterns(scope),
              none_if(sparse.patterns.empty() && !sparse.any_pattern, "only with `sparsity.patterns`"));
}

std::vector<Field> sparsity_fields(SparseWeights& sparse) {
  const auto set_patterns = [&sparse](std::string_view text) {
    const bool any = same_name(trim(text, " []"), "any");
    std::vector<Sparsity> patterns;
    for (const std::string_view item : list_items(any ? "" : text)) patterns.push_back(parse_sparsity(item));
    std::erase_if(patterns, [](Sparsity pattern) { return pattern.dense(); });
    sparse.patterns = std::move(patterns);
    sparse.any_pattern = any;
  };
  const auto get_patterns = [&sparse] {
    std::string text;
    for (const Sparsity pattern : sparse.patterns) text += (text.empty() ? "" : ", ") + to_string(pattern);
    return !text.empty() ? text : sparse.any_pattern ? "any" : "none";
  };
  return {
      {"sparsity.patterns", "The N:M patterns of weights whose zeros the array skips, such as 2:4; or none, or any.",
       of_patterns, FieldKind::text, set_patterns, get_patterns},
      choice_field("sparsity.metadata", sparse.metadata, kMetadataNames,
                   "What places the weights that are kept: log2(M) bits for each, or a bit for each of the M.",
                   with_patterns),
      {"sparsity.weights", "Prices every layer as if pruned to this N:M, unless its model calls it dense.",
       with_patterns, FieldKind::text, [&sparse](std::string_view text) { sparse.assumed = parse_sparsity(text); },
       [&sparse] { return to_string(sparse.assumed); }},
  };
}

}  // namespace

std::vector<Field> array_fields(Hardware& hardware) {
  std::vector<Field> all = command_fields(hardware.array);
  for (std::vector<Field> more : {issue_fields(hardware.issue), dma_fields(hardware.dma),
                                  cache_fields(hardware.system_cache), sparsity_fields(hardware.sparsity)}) {
    std::ranges::move(more, std::back_inserter(all));
  }
  return all;
}

}  // namespace ledge
