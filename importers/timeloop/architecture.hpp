#pragma once

#include <optional>
#include <string>
#include <vector>

#include "importers/timeloop/sections.hpp"

namespace ledge::timeloop {

/// How many copies of a component the whole chip has, along X and in all.
struct Mesh {
  std::int64_t x = 1;
  std::int64_t count = 1;
};

/// One of Timeloop's storage levels.
struct Storage {
  std::string name;
  const YamlNode* node = nullptr;
  Mesh mesh;
  std::int64_t word_bits = 16;
  std::optional<std::int64_t> words;  ///< Of one instance; none is unlimited.
  // Words a cycle; 0 is unlimited.
  double read_rate = 0;
  double write_rate = 0;
  double shared_rate = 0;
  bool double_buffered = false;
  bool is_dram = false;
  bool is_dummy = false;  ///< It stores nothing, and is there to fan out.
  int branch = -1;        ///< Which branch of a !Parallel it is in, if any.
};

/// A constraint that stands inside the architecture. Its key is its type.
struct InlineConstraint {
  std::string target;
  const YamlNode* node = nullptr;
};

struct Architecture {
  std::vector<Storage> levels;  ///< Outermost first; never empty.
  Mesh macs;
  double clock_hz = 1e9;
  std::vector<std::string> containers;
  std::vector<InlineConstraint> constraints;
};

/// The dummy level that Timeloop puts above a node that fans out.
std::string fanout_name(std::string_view node_name);

/// Reads `nodes`, `subtree` and `local`, or `storage` and `arithmetic`. Throws InputError.
Architecture read_architecture(const Sections& sections, Notes& notes);

}  // namespace ledge::timeloop
