#pragma once

#include <vector>

#include "support/units.hpp"

namespace ledge {

struct Field;

/// The instruction set of a chip that splits the image over its grid.
struct InstructionSizes {
  Bytes program = 0;
  Bytes compute = 0;
  Bytes mesh_move = 0;
  Bytes ring_move = 0;
  Bytes host_transfer = 0;
  Bytes cache_load = 0;
  Bytes regather = 0;
  Bytes risky_total = 0;

  bool operator==(const InstructionSizes&) const = default;
};

/// What a compiled file holds besides parameters, instructions and the host's constants.
struct FileSizes {
  Bytes subgraph = 0;
  Bytes executable = 0;
  Bytes tensor = 0;
  Bytes output_line = 0;

  bool operator==(const FileSizes&) const = default;
};

/// The versions of the vendor's compiler that ledge models.
inline constexpr std::int64_t kFirstCompiler = 14;
inline constexpr std::int64_t kLastCompiler = 16;

/// The constants of `mapping: spatial_split`.
struct SplitRules {
  std::int64_t compiler_version = kLastCompiler;
  InstructionSizes instructions;
  FileSizes file;
  std::int64_t relayout_block = 512;
  Bytes regather_slack = 8192;
  std::int64_t reserved_depth = 0;

  bool operator==(const SplitRules&) const = default;
};

std::vector<Field> split_fields(SplitRules& rules);

}  // namespace ledge
