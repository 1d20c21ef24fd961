#pragma once

#include <cstdint>
#include <string_view>

namespace ledge {

/// Why something was decided or what a cost is owed to. report/words/rules.cpp has the words for each.
enum class Rule : std::uint8_t {
  // Simplification.
  shape_folding,

  // What stops the vendor's compiler from loading the file. These move no operator to the host.
  unreadable_operator,  ///< Its opcode is newer than the compiler.
  unreadable_version,   ///< The operator's version (needed), and the newest that the compiler loads (available).
  open_batch,           ///< The shape of `tensor` is computed at run time, from an axis that the file leaves open.

  // Partition: why an operator is on the host.
  unsupported_operator,
  unknown_operator,
  custom_operator,
  flex_operator,
  control_flow,
  dynamic_shape,
  not_quantized,
  operator_version,
  older_compiler,  ///< The first compiler to map it (needed), and the one in use (available).
  rank_limit,
  batch_limit,
  runtime_weights,
  operator_option,
  size_limit,
  resize_limit,
  after_host_operator,
  user_cut,

  // Lowering and parameters.
  weights,
  sparse_weights,   ///< The N (needed) and M (available) of the pattern in which they are stored and run.
  unused_sparsity,  ///< The same of the model's pattern, which the array cannot use.
  constant_operand,
  lookup_table,
  relayout_matrix,  ///< Bytes: needed by the matrix, and (available) by one block of it if it is split.
  cache_capacity,
  cache_core_capacity,
  unseen_operator,  ///< No compiled file shows how the vendor lowers it.
  single_example,   ///< One compiled file alone shows it.
  file_overhead,
  host_tensors,

  // Activations and instructions.
  layer_instructions,
  uneven_split,      ///< Rows x columns of the output (needed, available), which the grid's cores cannot share evenly.
  row_bands,         ///< Bytes a core: needed by the layer if it ran whole, and available. Its stage has the bands.
  activation_spill,  ///< Bytes a core: needed at the layer with `tensor` still on chip, and available.
  activation_too_large,  ///< Bytes a core: needed for `tensor` by a layer that bands cannot shrink, and available.
  activation_overflow,   ///< Bytes a core: needed by the layer after all bands and spills, and available.
  uneven_regather,       ///< Bytes on one core: needed to reshape `tensor`, which is split unevenly, and available.
  channel_limit,         ///< Input channels: needed, and the most reported to compile.
  instruction_limit,     ///< Bytes of instructions: needed, and the most known to compile in time.

  // Tiled arrays.
  tiling,
  dataflow,  ///< Which of `kDataflows` a flexible array takes (needed).
  kept_on_chip,
  fusion,           ///< The layers of the stage that makes `tensor` (needed), and its bands (available).
  band_halos,       ///< Bytes: needed by the band of `tensor` with its halo, and available to the stage.
  held_weights,     ///< Bytes: needed to hold the weights from band to band, and available to the stage.
  riding,           ///< Cycles: needed by the lanes, and available while the product runs.
  early_load,       ///< Bytes: needed by the first tiles, and available in the memory.
  running_softmax,  ///< Keys: in one band (needed), and in all (available).
  masked_keys,      ///< Scores: computed (needed), and in all (available).
  operand_refetch,  ///< Bytes: needed to fetch `tensor` only once, and available in half of its buffer.
  off_chip_traffic,

  // Language models.
  kv_cache,        ///< Bytes: needed by all keys and values, and available in the memory that keeps activations.
  expert_routing,  ///< Experts: in use (needed), and in all (available).
  link_bound,      ///< Never booked: it names the point of a sweep at which the link and the compute change places.

  // Time.
  compute,  ///< On an array, the useful work alone; the next six are what it loses.
  idle_rows,
  idle_columns,
  idle_cores,
  fill_and_drain,
  issue,
  core_sums,
  host_compute,
  call_overhead,
  input_transfer,
  output_transfer,
  memory_stall,
  memory_bandwidth,
  clock,  ///< Never booked: it is the part of a difference between two arrays that their clocks make.
};

/// The rule's name in JSON and CSV, which stays the same from release to release.
std::string_view to_string(Rule rule);

}  // namespace ledge
