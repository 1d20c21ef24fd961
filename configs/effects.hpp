// When a hardware key has its effect. Each key names one of these conditions in its row of a field table, and
// tests/configs/keys_test.cpp holds the condition against what the engines do.
#pragma once

#include "configs/field.hpp"
#include "configs/hardware.hpp"

namespace ledge {

struct KeyScope {
  const Hardware& hardware;
  const Memory* memory = nullptr;           ///< For a key under `memories`.
  const OperatorRule* rule = nullptr;       ///< For a key under `operators`.
  const OffChipMemory* off_chip = nullptr;  ///< For a key under `off_chip`.
};

namespace effect {

inline Effect none_if(bool condition, std::string_view why) { return condition ? Effect{Reach::none, why} : Effect{}; }
/// The first that falls short.
inline Effect both(Effect first, Effect second) { return first.reach == Reach::full ? second : first; }
/// Whether the DMA cuts rows into requests of a limited size.
bool splits_requests(const KeyScope& scope);

Effect always(const KeyScope& scope);

Effect under_search(const KeyScope& scope);
Effect under_folds(const KeyScope& scope);
Effect under_split(const KeyScope& scope);
Effect under_split_on_a_grid(const KeyScope& scope);

Effect of_array_kind(const KeyScope& scope);
Effect of_dataflow(const KeyScope& scope);
Effect with_named_loops(const KeyScope& scope);
Effect of_diagonal_multicast(const KeyScope& scope);
Effect of_core_sums(const KeyScope& scope);
Effect of_operand_bits(const KeyScope& scope);
Effect of_burst(const KeyScope& scope);
Effect with_limited_channel(const KeyScope& scope);
Effect with_instructions(const KeyScope& scope);

Effect if_systolic(const KeyScope& scope);
Effect if_operand_is_loaded(const KeyScope& scope);
Effect if_sums_stay(const KeyScope& scope);
Effect with_command_cost(const KeyScope& scope);
Effect of_pixel_packing(const KeyScope& scope);

Effect of_dma_rows(const KeyScope& scope);
Effect with_dma_rows(const KeyScope& scope);
Effect of_requests_in_flight(const KeyScope& scope);
Effect of_convolution_offset(const KeyScope& scope);
Effect of_cache_size(const KeyScope& scope);
Effect with_cache(const KeyScope& scope);
Effect with_cache_misses(const KeyScope& scope);
Effect of_outer_cache(const KeyScope& scope);

Effect of_memory_size(const KeyScope& scope);
Effect of_level(const KeyScope& scope);
Effect of_sharing(const KeyScope& scope);
Effect of_sliding_window(const KeyScope& scope);
Effect of_bandwidth(const KeyScope& scope);
Effect with_port_width(const KeyScope& scope);
Effect of_row_width(const KeyScope& scope);

Effect if_supported(const KeyScope& scope);
Effect if_supported_under_split(const KeyScope& scope);
Effect with_byte_limit(const KeyScope& scope);

}  // namespace effect
}  // namespace ledge
