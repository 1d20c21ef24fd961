#include "sweeps/stored/fingerprint.hpp"

#include <algorithm>

#include "configs/fields.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

// A stored sweep must keep its id when ledge gains a hardware key or an operator. So those of the first release are
// hashed as they were then, and a later one only where it differs from its default. Never change these four.
constexpr std::string_view kFirstHardwareKeys =
    "description simplifications run_name clock mapping keep_activations latency_error grid.rows grid.columns "
    "array.kind array.rows array.columns array.dataflow array.vector_lanes bits.inputs bits.weights bits.outputs "
    "bits.accumulators link.bandwidth link.output_bandwidth link.weight_bandwidth link.output_cycles_per_byte "
    "link.latency link.burst host.call_overhead host.macs_per_second host.bandwidth technology.mac_energy "
    "technology.vector_energy technology.off_chip_energy technology.mac_area technology.vector_lane_area "
    "technology.fixed_area technology.sram_sizes technology.sram_energy technology.sram_area "
    "partition.quantized_only partition.plain_options_only partition.one_subgraph partition.max_rank "
    "instructions.program instructions.compute instructions.mesh_move instructions.ring_move "
    "instructions.host_transfer instructions.cache_load instructions.regather instructions.risky_total "
    "file.subgraph file.executable file.tensor file.output_line relayout.block cache.reserved_depth "
    "operators.supported";
constexpr std::string_view kFirstMemoryKeys = "size holds level shared banks ports port_width alignment";
constexpr std::string_view kFirstOperatorKeys =
    "supported max_version max_bytes max_bytes_per_tile known_refused max_scale risky_channels unseen";
constexpr int kFirstOpKinds = 169;

/// New kinds go before `unknown`, which keeps the number that it had.
int stored_number(OpKind kind) {
  constexpr int kUnknown = kFirstOpKinds - 1;
  const int number = static_cast<int>(kind);
  if (kind == OpKind::unknown) return kUnknown;
  return number < kUnknown ? number : number + 1;
}

/// FNV-1a, since std::hash differs between standard libraries.
class Hash {
 public:
  template <typename... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }
  std::uint64_t value() const { return state_; }

 private:
  void add_byte(std::uint64_t byte) { state_ = (state_ ^ (byte & 0xFFU)) * 0x100000001B3U; }

  template <typename Value>
  void add_one(const Value& value) {
    if constexpr (std::is_same_v<Value, char>) {
      add_byte(static_cast<unsigned char>(value));
    } else if constexpr (std::ranges::range<Value>) {
      add_one(std::ranges::distance(value));
      for (const auto& item : value) add_one(item);
    } else {
      for (unsigned shift = 0; shift < 64; shift += 8) add_byte(static_cast<std::uint64_t>(value) >> shift);
    }
  }

  std::uint64_t state_ = 0xCBF29CE484222325U;
};

void add_graph(const Graph& graph, Hash& hash) {
  for (const Tensor& t : graph.tensors) {
    hash.add(t.name, t.type, t.shape, t.open_axes, t.constant, t.variable, t.buffer, t.scales, t.values);
  }
  for (const Operator& op : graph.operators) {
    const Attributes& a = op.attributes;
    hash.add(stored_number(op.kind), op.name, op.custom_name, op.version, op.inputs, op.outputs, a.padding,
             a.row_stride, a.column_stride, a.row_dilation, a.column_dilation, a.window_rows, a.window_columns, a.axis,
             a.fused_activation, a.keep_dims, a.align_corners, a.half_pixel_centers);
    if (op.repeats > 1 || a.causal || a.window > 0) hash.add(op.repeats, a.causal, a.window);
  }
  hash.add(graph.inputs, graph.outputs);
}

/// `defaults` are the same fields of an object that nothing has set.
void add_fields(const std::vector<Field>& fields, std::span<const std::string_view> first_keys,
                const std::vector<Field>& defaults, Hash& hash) {
  for (const std::string_view key : first_keys) {
    if (const auto field = std::ranges::find(fields, key, &Field::key); field != fields.end()) hash.add(field->get());
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (std::ranges::count(first_keys, fields[i].key) > 0) continue;
    if (const std::string value = fields[i].get(); value != defaults[i].get()) hash.add(fields[i].key, value);
  }
}

void add_hardware(Hardware hardware, Hash& hash) {
  hardware.bits.given.fill(true);  // So that an open width reads as the number that it was in the first release.
  Hardware plain_hardware;
  add_fields(hardware_fields(hardware), split(kFirstHardwareKeys, " "), hardware_fields(plain_hardware), hash);
  Memory plain_memory;
  for (Memory& memory : hardware.memories) {
    hash.add(memory.name);
    add_fields(memory_fields(memory), split(kFirstMemoryKeys, " "), memory_fields(plain_memory), hash);
  }
  OffChipMemory plain_off_chip;
  for (OffChipMemory& memory : hardware.off_chip) {
    hash.add(memory.name);
    add_fields(off_chip_fields(memory), {}, off_chip_fields(plain_off_chip), hash);
  }
  OperatorRule plain_rule;
  const std::vector<Field> rule_defaults = operator_fields(plain_rule);
  const std::vector<std::string_view> rule_keys = split(kFirstOperatorKeys, " ");
  for (int kind = 0; kind < kOpKindCount; ++kind) {
    const bool later = stored_number(static_cast<OpKind>(kind)) >= kFirstOpKinds;
    add_fields(operator_fields(hardware.operators[kind]), std::span(rule_keys).first(later ? 0 : rule_keys.size()),
               rule_defaults, hash);
  }
}

}  // namespace

std::string fingerprint(const Sweep& sweep, std::string_view version) {
  Hash hash;
  hash.add(version);
  for (const Model& model : sweep.space.models()) add_graph(model.graph(), hash);
  for (const Hardware& hardware : sweep.space.configs()) add_hardware(hardware, hash);
  for (const Axis& axis : sweep.space.axes()) {
    hash.add(axis.kind(), axis.name(), axis.count());
    const bool plain_range = axis.is_extent() && axis.step() != 0;
    for (std::int64_t i = 0; i < (plain_range ? std::min<std::int64_t>(axis.count(), 2) : axis.count()); ++i) {
      hash.add(axis.label(i));
    }
  }
  const Request& request = sweep.flags.request;
  const RunOptions& options = sweep.space.options();
  hash.add(request.inputs, request.reading.readings, options.engine, options.compile.objective, options.compile.cut,
           options.compile.multiple_subgraphs, options.compile.assume_quantized, sweep.flags.where);
  if (request.no_fusion) hash.add(std::string_view("no_fusion"));
  if (!request.trips.empty()) hash.add(request.trips);
  if (const auto& [weights, activations, cache] = options.compile.types; weights || activations || cache) {
    for (const std::optional<DataType> type : {weights, activations, cache}) hash.add(type ? element_bits(*type) : 0);
  }
  return fmt::format("{:016x}", hash.value()).substr(0, 12);
}

}  // namespace ledge
