#pragma once

#include <ledge/detail/machine.hpp>
#include <memory>

namespace ledge::systemc {

using ChipMaker = std::function<std::unique_ptr<machine::Chip>(machine::Bus& port)>;

/// Puts the chip and the memory into modules, joins their sockets, and runs one inference in a kernel of its own.
/// `memory` must answer each request at once.
void run_platform(std::int64_t cores, const ChipMaker& make_chip, machine::Bus& memory);

}  // namespace ledge::systemc
