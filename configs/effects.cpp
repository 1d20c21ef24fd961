#include "configs/effects.hpp"

#include <algorithm>
#include <array>

#include "configs/channels.hpp"
#include "configs/hierarchy.hpp"

namespace ledge::effect {
namespace {

Effect partial_if(bool condition, std::string_view why) { return condition ? Effect{Reach::partial, why} : Effect{}; }

bool is(const KeyScope& scope, MappingPolicy policy) { return scope.hardware.mapping == policy; }

bool is_innermost(const KeyScope& scope, Operand operand) {
  return &scope.hardware.memory_for(operand) == scope.memory;
}

bool is_beside_array(const KeyScope& scope) {
  return std::ranges::any_of(kOperands, [&](Operand operand) { return is_innermost(scope, operand); });
}

bool is_beside_link(const KeyScope& scope) {
  return std::ranges::any_of(kOperands, [&](Operand operand) {
    return &scope.hardware.outer_memory_for(operand) == scope.memory && can_keep(scope.hardware, operand);
  });
}

bool is_flexible(const KeyScope& scope) {
  const Array& array = scope.hardware.array;
  return array.dataflow == Dataflow::flexible && !array.names_loops() && is(scope, MappingPolicy::search);
}

bool sums_stay(const KeyScope& scope) {
  const DataflowLoops flow = scope.hardware.array.flow();
  return ((flow.on_rows | flow.on_columns) & kReductionLoops).empty();
}

template <typename Test>
bool any_channel(const KeyScope& scope, const Test& test) {
  const Channels channels(scope.hardware);
  return std::ranges::any_of(kOperands, [&](Operand operand) { return test(channels[operand], operand); });
}

bool is_limited(const Channel& channel, Operand operand) {
  return channel.bytes_per_second(operand == Operand::outputs) > 0;
}

}  // namespace

bool splits_requests(const KeyScope& scope) {
  const Dma& dma = scope.hardware.dma;
  return is(scope, MappingPolicy::search) && dma.rows != DmaRows::tiles && dma.request_bytes > 0;
}

Effect always(const KeyScope& /*scope*/) { return {}; }

Effect under_search(const KeyScope& scope) {
  return none_if(!is(scope, MappingPolicy::search), "only for `mapping: search`");
}

Effect under_folds(const KeyScope& scope) {
  return none_if(!is(scope, MappingPolicy::fixed_folds), "only for `mapping: fixed_folds`");
}

Effect under_split(const KeyScope& scope) {
  return none_if(!is(scope, MappingPolicy::spatial_split), "only for `mapping: spatial_split`");
}

Effect of_array_kind(const KeyScope& scope) {
  return none_if(is(scope, MappingPolicy::spatial_split),
                 "`mapping: spatial_split` always runs dot products with stationary weights");
}

Effect of_dataflow(const KeyScope& scope) {
  const Array& array = scope.hardware.array;
  if (array.names_loops()) return none_if(true, "array.on_rows and array.on_columns override it");
  if (array.dataflow == Dataflow::flexible) {
    return both(of_array_kind(scope),
                partial_if(!is(scope, MappingPolicy::search),
                           "only `mapping: search` picks; here every layer is weight_stationary"));
  }
  return both(of_array_kind(scope),
              none_if(array.kind == ArrayKind::dot_product && (array.flow().on_rows & kReductionLoops).empty(),
                      "a dot-product array adds down its rows, so it runs this dataflow as weight_stationary"));
}

Effect with_named_loops(const KeyScope& scope) {
  return both(of_array_kind(scope),
              none_if(!scope.hardware.array.names_loops(), "it goes with array.on_rows and array.on_columns"));
}

Effect of_diagonal_multicast(const KeyScope& scope) {
  const auto has_rows = [&](const Memory& memory) { return memory.instances > scope.hardware.array.columns; };
  return both(under_search(scope), none_if(std::ranges::none_of(scope.hardware.memories, has_rows),
                                           "no memory has instances in several rows"));
}

Effect of_core_sums(const KeyScope& scope) {
  return both(under_search(scope), none_if(scope.hardware.grid.cores() == 1, "the grid has one core"));
}

Effect of_operand_bits(const KeyScope& scope) {
  const OperandBits& bits = scope.hardware.bits;
  return partial_if(
      is(scope, MappingPolicy::spatial_split) && (bits.inputs != 8 || bits.weights != 8 || bits.outputs != 8),
      "`mapping: spatial_split` counts the width in energy, but lays out memory for 8 bits");
}

Effect of_burst(const KeyScope& scope) {
  const Hardware& hardware = scope.hardware;
  const bool limited = splits_requests(scope) || any_channel(scope, [](const Channel& channel, Operand operand) {
                         return channel.memory == nullptr && is_limited(channel, operand);
                       });
  // A burst of one byte asks for no rounding, and gets none.
  return none_if(!limited && hardware.link.burst_bytes > 1, "the link's bandwidth is unlimited");
}

Effect with_limited_channel(const KeyScope& scope) {
  return none_if(!any_channel(scope, is_limited), "the link's bandwidth is unlimited");
}

Effect with_instructions(const KeyScope& scope) {
  const InstructionSizes& sizes = scope.hardware.split.instructions;
  const Bytes largest = std::max({sizes.program, sizes.compute, sizes.mesh_move, sizes.ring_move, sizes.host_transfer,
                                  sizes.cache_load, sizes.regather});
  return both(under_split(scope), none_if(largest == 0, "every instruction has a size of 0"));
}

Effect if_systolic(const KeyScope& scope) {
  return both(of_array_kind(scope),
              none_if(scope.hardware.array.kind != ArrayKind::systolic, "a dot-product array has no fill or drain"));
}

Effect if_operand_is_loaded(const KeyScope& scope) {
  return both(if_systolic(scope), none_if(sums_stay(scope) && !is_flexible(scope),
                                          "in this dataflow the sums stay, and nothing is loaded into the array"));
}

Effect if_sums_stay(const KeyScope& scope) {
  return both(if_systolic(scope),
              none_if(!sums_stay(scope) && !is_flexible(scope), "in this dataflow the sums leave as they are made"));
}

Effect with_command_cost(const KeyScope& scope) {
  const Array& array = scope.hardware.array;
  const double cost =
      array.shortest_command_cycles + array.shortest_command_cycles_per_row + array.command_overhead_cycles;
  return both(of_array_kind(scope),
              none_if(cost == 0, "commands cost nothing without shortest_command or command_overhead"));
}

Effect of_pixel_packing(const KeyScope& scope) {
  const Array& array = scope.hardware.array;
  const bool streams_pixels =
      array.flow().streamed.has(Loop::rows) || (array.kind == ArrayKind::dot_product && sums_stay(scope));
  return both(with_command_cost(scope), none_if(!streams_pixels, "this dataflow does not stream pixels"));
}

namespace {

Effect with_priced_requests(const KeyScope& scope) {
  const Dma& dma = scope.hardware.dma;
  const bool costs = dma.load_cycles + dma.load_cycles_per_column + dma.store_cycles > 0 || dma.in_flight > 0;
  return both(under_search(scope), none_if(!costs && !any_channel(scope, is_limited),
                                           "requests cost nothing, and the link's bandwidth is unlimited"));
}

}  // namespace

Effect of_dma_rows(const KeyScope& scope) {
  const Effect priced = with_priced_requests(scope);
  const bool waits = any_channel(scope, [](const Channel& channel, Operand) { return channel.latency_seconds > 0; });
  if (priced.reach == Reach::full || !waits || !is(scope, MappingPolicy::search)) return priced;
  return {Reach::partial, "requests cost nothing, so it only decides whether a layer may load its first tiles early"};
}

Effect with_dma_rows(const KeyScope& scope) {
  return both(with_priced_requests(scope), none_if(scope.hardware.dma.rows == DmaRows::tiles,
                                                   "requests are counted only where dma.rows is not `tiles`"));
}

Effect of_requests_in_flight(const KeyScope& scope) {
  const bool waits = any_channel(scope, [](const Channel& channel, Operand) { return channel.latency_seconds > 0; }) ||
                     scope.hardware.system_cache.size_bytes > 0;
  return both(with_dma_rows(scope), none_if(!waits, "requests have no latency"));
}

Effect of_convolution_offset(const KeyScope& scope) {
  const bool blocks = any_channel(scope, [](const Channel& channel, Operand) { return channel.burst_bytes > 1; }) ||
                      scope.hardware.dma.request_bytes > 1;
  return both(with_dma_rows(scope), none_if(!blocks, "every address is aligned"));
}

Effect of_cache_size(const KeyScope& scope) {
  return both(with_dma_rows(scope),
              none_if(scope.hardware.dma.in_flight == 0, "any latency is hidden while dma.in_flight is 0"));
}

Effect with_cache(const KeyScope& scope) {
  return both(of_cache_size(scope), none_if(scope.hardware.system_cache.size_bytes == 0, "system_cache.size is 0"));
}

Effect with_cache_misses(const KeyScope& scope) {
  const SystemCache& cache = scope.hardware.system_cache;
  return both(with_cache(scope), none_if(cache.miss_cycles + cache.store_miss_cycles + cache.outer_miss_cycles == 0,
                                         "a miss costs no cycles"));
}

Effect of_outer_cache(const KeyScope& scope) {
  return both(with_cache(scope),
              none_if(scope.hardware.system_cache.outer_miss_cycles == 0, "a miss there costs no cycles"));
}

Effect of_memory_size(const KeyScope& scope) {
  if (is(scope, MappingPolicy::search)) return {};
  const bool only_outputs = !is_innermost(scope, Operand::inputs) && !is_innermost(scope, Operand::weights);
  return both(partial_if(!is_beside_array(scope),
                         "only `mapping: search` tiles for an outer memory; here it costs "
                         "energy and area, and saves no time"),
              partial_if(only_outputs && is(scope, MappingPolicy::spatial_split),
                         "`mapping: spatial_split` keeps outputs with the inputs; their own memory only costs energy "
                         "and area"));
}

Effect of_level(const KeyScope& scope) {
  const auto holds_the_same = [&](const Memory& other) {
    const auto in_both = [&](Operand operand) { return other.holds(operand) && scope.memory->holds(operand); };
    return &other != scope.memory && (is(scope, MappingPolicy::search) || std::ranges::any_of(kOperands, in_both));
  };
  return none_if(std::ranges::none_of(scope.hardware.memories, holds_the_same),
                 "levels order the memories that hold one operand, and there is no second");
}

Effect of_sliding_window(const KeyScope& scope) {
  const bool reloaded = scope.hardware.dma.reloads_tiles && is_beside_link(scope);
  return both(under_search(scope), both(none_if(!scope.memory->holds(Operand::inputs), "it holds no inputs"),
                                        none_if(reloaded, "dma.reloads_tiles loads every tile whole")));
}

Effect of_sharing(const KeyScope& scope) {
  return both(
      none_if(scope.hardware.grid.cores() == 1, "the grid has one core"),
      partial_if(!is(scope, MappingPolicy::search),
                 "only `mapping: search` divides a shared memory among the cores; here it changes area and ports"));
}

Effect of_bandwidth(const KeyScope& scope) {
  return none_if(!is(scope, MappingPolicy::search) && !is_beside_array(scope),
                 "only `mapping: search` times an outer memory");
}

Effect with_port_width(const KeyScope& scope) {
  return both(of_bandwidth(scope), none_if(scope.memory->port_bytes == 0, "ports never limit while port_width is 0"));
}

Effect of_row_width(const KeyScope& scope) {
  return both(under_search(scope), none_if(!is_beside_link(scope), "an inner memory packs its tiles"));
}

Effect if_supported(const KeyScope& scope) { return none_if(!scope.rule->supported, "the operator is not supported"); }

Effect under_split_on_a_grid(const KeyScope& scope) {
  return both(under_split(scope), none_if(scope.hardware.grid.cores() == 1, "the grid has one core"));
}

Effect if_supported_under_split(const KeyScope& scope) { return both(under_split(scope), if_supported(scope)); }

Effect with_byte_limit(const KeyScope& scope) {
  return both(if_supported(scope), none_if(scope.rule->max_bytes == 0 && scope.rule->max_bytes_per_core == 0,
                                           "it qualifies max_bytes and max_bytes_per_tile, which are both 0"));
}

}  // namespace ledge::effect
