// Every key of the hardware file, with its meaning and the condition under which it has an effect.
#include "configs/fields.hpp"

#include <algorithm>
#include <iterator>

#include "configs/effects.hpp"
#include "configs/hierarchy.hpp"

namespace ledge {

using namespace effect;

namespace {

constexpr std::int64_t kMostLanes = 1 << 16;
constexpr std::array<std::string_view, 2> kArrayKindNames{"systolic", "dot_product"};
constexpr std::array<std::string_view, 3> kDepthwiseNames{"lanes", "one_group", "side_by_side"};
constexpr std::array<std::string_view, 3> kMappingNames{"spatial_split", "fixed_folds", "search"};

template <Operand Kept>
Effect of_kept(const KeyScope& scope) {
  return both(under_search(scope), none_if(!scope.hardware.memories.empty() && !can_keep(scope.hardware, Kept),
                                           "only an outermost memory of one instance can keep them"));
}

Field loops_field(std::string_view key, ByLoop<bool>& loops, std::string_view meaning, Condition condition) {
  return choices_field(
      key, [&loops](std::size_t loop) -> bool& { return loops[loop]; }, kLoopNames, meaning, condition);
}

/// A count that may be left to the model.
Field width_field(std::string_view key, std::int64_t& bits, bool& given, std::string_view meaning) {
  static constexpr std::array<std::string_view, 1> kOpen{"auto"};
  Field field = count_field(key, bits, 1, 64, meaning, of_operand_bits);
  field.choices = kOpen;
  field.set = [&given, set = field.set](std::string_view text) {
    given = !same_name(text, kOpen[0]);
    set(given ? text : "8");
  };
  field.get = [&given, get = field.get] { return given ? get() : std::string(kOpen[0]); };
  return field;
}

std::vector<Field> chip_fields(Hardware& h) {
  return {
      text_field("description", h.description, "One line on what this hardware is.", always),
      text_field("simplifications", h.simplifications, "Where this description departs from the real chip.", always),
      text_field("run_name", h.run_name, "The subfolder for SCALE-Sim's reports.", under_folds),
      rate_field("clock", h.clock_hz, Unit::hertz, "The accelerator's clock.", always),
      choice_field("mapping", h.mapping, kMappingNames,
                   "The compiler: spatial_split is the Coral's, fixed_folds is SCALE-Sim's schedule, and search looks "
                   "for the best tiling.",
                   always),
      flag_field("keep_activations", h.keep_activations,
                 "Whether a search may leave a layer's output on chip for the layers that read it.",
                 of_kept<Operand::inputs>),
      flag_field("keep_parameters", h.keep_parameters, "Whether a search may leave weights on chip between inferences.",
                 of_kept<Operand::weights>),
      bytes_field("uncut_weights", h.uncut_weights_bytes, 0,
                  "A search loads a layer's weights whole before it starts, if they are no larger than this and fit.",
                  under_search),
      quantity_field("latency_error", h.latency_error, Unit::none,
                     "The relative error that nine in ten measurements fall within; 0 if never measured.", always),
      count_field("grid.rows", h.grid.rows, 1, 1024, "Rows of cores.", always),
      count_field("grid.columns", h.grid.columns, 1, 1024, "Columns of cores.", always),
      quantity_field("grid.sum_bandwidth", h.grid.sum_bytes_per_second, Unit::bytes_per_second,
                     "The rate at which each core sends partial sums to the others; with 0, cores split no reduction.",
                     of_core_sums),
      choice_field("array.kind", h.array.kind, kArrayKindNames,
                   "A systolic array takes time to fill and drain; a dot_product array is fed by broadcast.",
                   of_array_kind),
      count_field("array.rows", h.array.rows, 1, kMostLanes, "Rows of each core's array; the depth of a dot product.",
                  always),
      count_field("array.columns", h.array.columns, 1, kMostLanes, "Columns of each core's array, or its lanes.",
                  always),
      choice_field("array.dataflow", h.array.dataflow, kDataflowNames,
                   "What stays in the array; `flexible` picks weights, outputs or inputs for each layer.", of_dataflow),
      loops_field("array.on_rows", h.array.on_rows, "The loops that lie along the rows, in place of a dataflow's.",
                  of_array_kind),
      loops_field("array.on_columns", h.array.on_columns, "The loops that lie along the columns.", of_array_kind),
      loops_field("array.streamed", h.array.streamed,
                  "With on_rows and on_columns: the loops that run while each cell keeps its operand.",
                  with_named_loops),
      choice_field("array.depthwise", h.array.depthwise, kDepthwiseNames,
                   "Where depthwise layers may run besides the vector lanes: on the array a group at a time, or with "
                   "groups in the filters' place.",
                   under_search),
      flag_field("array.multicasts_diagonally", h.array.multicasts_diagonally,
                 "Whether one read serves instances that differ in both row and column and want the same inputs.",
                 of_diagonal_multicast),
      count_field("array.vector_lanes", h.array.vector_lanes, 1, kMostLanes,
                  "Elements a core handles each cycle in pooling and elementwise layers.", always),
      width_field("bits.inputs", h.bits.inputs, h.bits.given[0],
                  "Width of an input; auto is the model's, under a search."),
      width_field("bits.weights", h.bits.weights, h.bits.given[1],
                  "Width of a weight; auto is the model's, under a search."),
      width_field("bits.outputs", h.bits.outputs, h.bits.given[2],
                  "Width of a finished output; auto is the model's, under a search."),
      count_field("bits.accumulators", h.bits.accumulators, 1, 64, "Width of a partial sum.", under_search),
  };
}

std::vector<Field> host_fields(Host& host) {
  return {
      quantity_field("host.call_overhead", host.call_seconds, Unit::seconds, "Fixed cost of one call to the chip.",
                     always),
      rate_field("host.macs_per_second", host.macs_per_second, Unit::none, "Speed of the host's matrix operators.",
                 always),
      rate_field("host.bandwidth", host.bytes_per_second, Unit::bytes_per_second, "Speed of its other operators.",
                 always),
  };
}

std::vector<Field> partition_fields(PartitionRules& rules) {
  return {
      flag_field("partition.quantized_only", rules.quantized_only, "Whether activations must be 8-bit in the model.",
                 always),
      flag_field("partition.plain_options_only", rules.plain_options_only,
                 "Whether run-time weights, groups, unequal dilations and work across the batch are refused.", always),
      flag_field("partition.one_subgraph", rules.one_subgraph,
                 "Whether work that has returned to the host stays there, unless -a is given.", always),
      count_field("partition.max_rank", rules.max_rank, 0, 8, "The innermost dimensions that may exceed 1; 0 is all.",
                  always),
  };
}

Field supported_operators_field(Hardware& hardware) {
  const auto supported = [&hardware](std::size_t kind) -> bool& { return hardware.operators[kind].supported; };
  return choices_field("operators.supported", supported, op_kind_names(), "The operators that the accelerator runs.",
                       always);
}

}  // namespace

std::vector<Field> hardware_fields(Hardware& hardware) {
  std::vector<Field> all = chip_fields(hardware);
  const auto add = [&all](std::vector<Field> section) { std::ranges::move(section, std::back_inserter(all)); };
  add(array_fields(hardware));
  add(link_fields(hardware.link));
  add(host_fields(hardware.host));
  add(technology_fields(hardware.technology));
  add(partition_fields(hardware.partition));
  add(split_fields(hardware.split));
  all.push_back(supported_operators_field(hardware));
  return all;
}

std::vector<Field> memory_fields(Memory& memory) {
  const auto holds = [&memory](std::size_t operand) -> bool& { return memory.operands[operand]; };
  return {
      bytes_field("size", memory.size_bytes, 1, "Capacity of one instance, in each core unless it is shared.",
                  of_memory_size),
      choices_field("holds", holds, kOperandNames, "The operands that it holds.", always),
      count_field("level", memory.level, 1, kMostMemoryLevels, "1 is beside the array; higher is nearer the link.",
                  of_level),
      flag_field("shared", memory.shared, "Whether one memory serves all cores.", of_sharing),
      count_field("instances", memory.instances, 1, kMostLanes * kMostLanes,
                  "Copies in each core, each serving its own part of the array.", under_search),
      quantity_field("bandwidth", memory.bytes_per_second, Unit::bytes_per_second,
                     "What one instance reads and writes together; 0 is unlimited.", of_bandwidth),
      flag_field("sliding_window", memory.sliding_window,
                 "Whether inputs that one tile shares with the next stay, and are not fetched again.",
                 of_sliding_window),
      count_field("banks", memory.banks, 1, 1024, "Banks, which serve accesses side by side.", with_port_width),
      count_field("ports", memory.ports, 1, 16, "Ports of each bank.", with_port_width),
      bytes_field("port_width", memory.port_bytes, 0, "What one port moves each cycle; 0 never limits.", of_bandwidth),
      bytes_field("alignment", memory.alignment_bytes, 1, "Under a search, buffers start at multiples of this.",
                  under_search),
      bytes_field(
          "row_width", memory.row_bytes, 0,
          "Under a search, each pixel of a tile, or row of its weights, takes whole rows of this width; 0 packs them.",
          of_row_width),
      count_field("buffers", memory.buffers, 1, 2,
                  "With 1, a tile does not move while the array works on its neighbour.", under_search),
  };
}

std::vector<Field> operator_fields(OperatorRule& rule) {
  return {
      flag_field("supported", rule.supported, "Whether the accelerator runs it.", always),
      count_field("max_version", rule.max_version, 0, 1000, "The newest opcode version that maps; 0 is any.",
                  if_supported),
      bytes_field("max_bytes", rule.max_bytes, 0, "Its largest input or output, padded, that maps; 0 is any.",
                  if_supported),
      bytes_field("max_bytes_per_tile", rule.max_bytes_per_core, 0, "The same, for one core's share of its output.",
                  if_supported),
      bytes_field("known_refused", rule.known_refused, 0, "A refusal for fewer bytes than this is an assumption.",
                  with_byte_limit),
      count_field("max_scale", rule.max_scale, 0, 1 << 20, "The most that it may enlarge a side; 0 is any.",
                  if_supported),
      count_field("risky_channels", rule.risky_channels, 0, 1 << 30,
                  "More input channels may stop the compiler; 0 is any.", if_supported_under_split),
      flag_field("unseen", rule.unseen, "Whether its price is an assumption, for want of a compiled file that has it.",
                 if_supported_under_split),
  };
}

}  // namespace ledge
