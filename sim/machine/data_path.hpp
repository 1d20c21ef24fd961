#pragma once

#include <cstddef>
#include <span>

#include "program/commands/command.hpp"

namespace ledge::machine {

/// What is on the chip, for a run that carries data. The machine calls it in the order of simulated time, for every
/// command but a wait. The commands of one queue begin in order and end in order, and several may be under way.
///
/// `elements` are those of a transfer's blocks, innermost axis first, packed one after another, low bits first.
class DataPath {
 public:
  virtual ~DataPath() = default;

  /// A store fills `elements`. A compute begins with its first core.
  virtual void begin(const Command& command, Cycles now, std::span<std::byte> elements) = 0;
  /// A load brings `elements`. A compute ends with its last core.
  virtual void end(const Command& command, Cycles now, std::span<const std::byte> elements) = 0;
};

}  // namespace ledge::machine
