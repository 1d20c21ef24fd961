#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "configs/array_system.hpp"
#include "configs/dataflow.hpp"
#include "configs/off_chip.hpp"
#include "configs/split_rules.hpp"
#include "configs/technology.hpp"
#include "support/op_kind.hpp"
#include "support/units.hpp"

// The meaning of each field stands beside its key in configs/fields.cpp.
namespace ledge {

enum class ArrayKind : std::uint8_t { systolic, dot_product };
enum class MappingPolicy : std::uint8_t { spatial_split, fixed_folds, search };

struct Grid {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  double sum_bytes_per_second = 0;

  std::int64_t cores() const { return rows * columns; }

  bool operator==(const Grid&) const = default;
};

enum class PackedTaps : std::uint8_t { all, row, none };
enum class Depthwise : std::uint8_t { lanes, one_group, side_by_side };

struct Array {
  ArrayKind kind = ArrayKind::systolic;
  std::int64_t rows = 32;
  std::int64_t columns = 32;
  Dataflow dataflow = Dataflow::weight_stationary;
  std::int64_t vector_lanes = 32;
  std::int64_t weight_buffers = 1;
  std::int64_t weight_rows_per_cycle = 1;
  bool drains_outputs = false;
  PackedTaps packed_taps = PackedTaps::all;
  bool packs_pixels = true;
  std::int64_t longest_command = 0;
  double shortest_command_cycles = 0;
  double shortest_command_cycles_per_row = 0;
  double command_overhead_cycles = 0;
  ByLoop<bool> on_rows{};
  ByLoop<bool> on_columns{};
  ByLoop<bool> streamed{};
  Depthwise depthwise = Depthwise::lanes;
  bool multicasts_diagonally = false;

  /// Whether the loops on its sides are listed, which overrides `dataflow`.
  bool names_loops() const;
  /// Those loops, or else the dataflow's; for a flexible array, the first that it tries.
  DataflowLoops flow() const;

  bool operator==(const Array&) const = default;
};

struct OperandBits {
  std::int64_t inputs = 8;
  std::int64_t weights = 8;
  std::int64_t outputs = 8;
  std::int64_t accumulators = 32;
  /// Whether the file or `--set` gave the operand's width. If not, a search takes it from the model.
  std::array<bool, 3> given{};

  bool operator==(const OperandBits&) const = default;
};

inline constexpr std::size_t kMostMemories = 16;
inline constexpr std::size_t kMostMemoryLevels = 16;

struct Memory {
  std::string name;
  Bytes size_bytes = 0;
  std::array<bool, 3> operands{};
  std::int64_t level = 1;
  bool shared = false;
  std::int64_t banks = 1;
  std::int64_t ports = 2;
  Bytes port_bytes = 0;
  Bytes alignment_bytes = 1;
  Bytes row_bytes = 0;
  std::int64_t buffers = 2;
  std::int64_t instances = 1;
  double bytes_per_second = 0;
  bool sliding_window = false;

  /// What one instance moves each cycle, by its bandwidth and its ports; 0 is unlimited.
  double bytes_per_cycle(double clock_hz) const;
  bool holds(Operand operand) const { return operands[static_cast<std::size_t>(operand)]; }

  bool operator==(const Memory&) const = default;
};

struct Host {
  double call_seconds = 0;
  double macs_per_second = 1e10;
  double bytes_per_second = 1e9;

  bool operator==(const Host&) const = default;
};

/// Whether the accelerator runs one kind of operator, and within which limits. A limit of 0 is no limit.
struct OperatorRule {
  bool supported = false;
  std::int64_t max_version = 0;
  Bytes max_bytes = 0;
  Bytes max_bytes_per_core = 0;
  Bytes known_refused = 0;
  std::int64_t max_scale = 0;
  std::int64_t risky_channels = 0;
  bool unseen = false;

  bool operator==(const OperatorRule&) const = default;
};

/// What keeps any operator off the accelerator.
struct PartitionRules {
  bool quantized_only = false;
  bool plain_options_only = false;
  bool one_subgraph = false;
  std::int64_t max_rank = 0;

  bool operator==(const PartitionRules&) const = default;
};

struct Hardware {
  std::string name;  ///< The preset's name or the file's path.
  std::string description;
  std::string simplifications;
  std::string run_name;
  std::vector<std::string> file_warnings;  ///< About entries of the file that no key here stands for.
  std::shared_ptr<const Hardware> preset;  ///< The one that this is, extends or was copied from, if any.

  double clock_hz = 1e9;
  MappingPolicy mapping = MappingPolicy::search;
  bool keep_activations = true;
  bool keep_parameters = false;
  Bytes uncut_weights_bytes = 0;
  Grid grid;
  Array array;
  OperandBits bits;
  std::vector<Memory> memories;
  Link link;
  std::vector<OffChipMemory> off_chip;
  Issue issue;
  Dma dma;
  SystemCache system_cache;
  SparseWeights sparsity;
  Host host;
  Technology technology;
  SplitRules split;
  PartitionRules partition;
  double latency_error = 0;
  std::array<OperatorRule, kOpKindCount> operators{};

  /// The rate away from the chip, with the chip's own time to hand the bytes to the link. 0 is unlimited.
  double outbound_bytes_per_second() const {
    const double wire = link.outbound_bytes_per_second();
    if (link.output_cycles_per_byte == 0) return wire;
    return 1 / ((wire > 0 ? 1 / wire : 0) + link.output_cycles_per_byte / clock_hz);
  }
  /// The file's warnings, and those about keys that lack their effect with the values that all keys have now.
  std::vector<std::string> warnings() const;

  /// Whether its programs are files from a vendor's compiler. Where there is a program, ask that instead.
  bool has_vendor_compiler() const { return mapping == MappingPolicy::spatial_split; }

  const OperatorRule& rule_for(OpKind kind) const { return operators[static_cast<std::size_t>(kind)]; }
  /// The memory nearest the array that holds `operand`. Checked hardware has one.
  const Memory& memory_for(Operand operand) const;
  /// The memory nearest the link that holds `operand`.
  const Memory& outer_memory_for(Operand operand) const;

  /// The place of one of `memories`.
  std::int8_t index_of(const Memory& memory) const { return static_cast<std::int8_t>(&memory - memories.data()); }

  bool operator==(const Hardware&) const = default;
};

/// Throws InputError if the parts do not fit together.
void check_hardware(const Hardware& hardware);

}  // namespace ledge
