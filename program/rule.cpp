#include "program/rule.hpp"

namespace ledge {

std::string_view to_string(Rule rule) {
  switch (rule) {
    case Rule::shape_folding: return "shape_folding";
    case Rule::unreadable_operator: return "unreadable_operator";
    case Rule::unreadable_version: return "unreadable_version";
    case Rule::open_batch: return "open_batch";
    case Rule::unsupported_operator: return "unsupported_operator";
    case Rule::unknown_operator: return "unknown_operator";
    case Rule::custom_operator: return "custom_operator";
    case Rule::flex_operator: return "flex_operator";
    case Rule::control_flow: return "control_flow";
    case Rule::dynamic_shape: return "dynamic_shape";
    case Rule::not_quantized: return "not_quantized";
    case Rule::operator_version: return "operator_version";
    case Rule::older_compiler: return "older_compiler";
    case Rule::rank_limit: return "rank_limit";
    case Rule::batch_limit: return "batch_limit";
    case Rule::runtime_weights: return "runtime_weights";
    case Rule::operator_option: return "operator_option";
    case Rule::size_limit: return "size_limit";
    case Rule::resize_limit: return "resize_limit";
    case Rule::after_host_operator: return "after_host_operator";
    case Rule::user_cut: return "user_cut";
    case Rule::weights: return "weights";
    case Rule::sparse_weights: return "sparse_weights";
    case Rule::unused_sparsity: return "unused_sparsity";
    case Rule::constant_operand: return "constant_operand";
    case Rule::lookup_table: return "lookup_table";
    case Rule::relayout_matrix: return "relayout_matrix";
    case Rule::cache_capacity: return "cache_capacity";
    case Rule::cache_core_capacity: return "cache_tile_capacity";
    case Rule::unseen_operator: return "unseen_operator";
    case Rule::channel_limit: return "channel_limit";
    case Rule::single_example: return "single_example";
    case Rule::file_overhead: return "file_overhead";
    case Rule::host_tensors: return "host_tensors";
    case Rule::layer_instructions: return "layer_instructions";
    case Rule::uneven_split: return "uneven_split";
    case Rule::row_bands: return "row_bands";
    case Rule::activation_spill: return "activation_spill";
    case Rule::activation_too_large: return "activation_too_large";
    case Rule::activation_overflow: return "activation_overflow";
    case Rule::uneven_regather: return "uneven_regather";
    case Rule::instruction_limit: return "instruction_limit";
    case Rule::tiling: return "tiling";
    case Rule::dataflow: return "dataflow";
    case Rule::kept_on_chip: return "kept_on_chip";
    case Rule::fusion: return "fusion";
    case Rule::band_halos: return "band_halos";
    case Rule::held_weights: return "held_weights";
    case Rule::riding: return "riding";
    case Rule::early_load: return "early_load";
    case Rule::running_softmax: return "running_softmax";
    case Rule::masked_keys: return "masked_keys";
    case Rule::operand_refetch: return "operand_refetch";
    case Rule::off_chip_traffic: return "off_chip_traffic";
    case Rule::kv_cache: return "kv_cache";
    case Rule::expert_routing: return "expert_routing";
    case Rule::link_bound: return "link_bound";
    case Rule::compute: return "compute";
    case Rule::idle_rows: return "idle_rows";
    case Rule::idle_columns: return "idle_columns";
    case Rule::idle_cores: return "idle_cores";
    case Rule::fill_and_drain: return "fill_and_drain";
    case Rule::issue: return "issue";
    case Rule::core_sums: return "core_sums";
    case Rule::host_compute: return "host_compute";
    case Rule::call_overhead: return "call_overhead";
    case Rule::input_transfer: return "input_transfer";
    case Rule::output_transfer: return "output_transfer";
    case Rule::memory_stall: return "memory_stall";
    case Rule::memory_bandwidth: return "memory_bandwidth";
    case Rule::clock: return "clock";
  }
  return {};
}

}  // namespace ledge
