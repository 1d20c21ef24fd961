#pragma once

#include <cstdint>
#include <string_view>

namespace ledge {

/// Why something was decided or what a cost is owed to. report/rule_wording.cpp has the words for each.
enum class Rule : std::uint8_t {
  // Simplification.
  shape_folding,

  // Partition: why an operator is on the host.
  unsupported_operator,
  unknown_operator,
  custom_operator,
  flex_operator,
  control_flow,
  dynamic_shape,
  not_quantized,
  operator_version,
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
  constant_operand,
  lookup_table,
  relayout_matrix,
  cache_capacity,
  cache_tile_capacity,
  file_overhead,
  host_tensors,

  // Activations and instructions.
  layer_instructions,
  uneven_split,
  row_bands,
  activation_spill,
  activation_too_large,

  // Tiled arrays.
  tiling,
  kept_on_chip,
  off_chip_traffic,

  // Time.
  compute,
  host_compute,
  call_overhead,
  input_transfer,
  output_transfer,
  memory_stall,
};

/// The rule's name in JSON and CSV, which stays the same from release to release.
std::string_view to_string(Rule rule);

}  // namespace ledge
