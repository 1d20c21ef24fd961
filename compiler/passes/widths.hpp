#pragma once

#include "compiler/job.hpp"

namespace ledge {

/// Gives each activation and each product's weights a width, and sizes them by it: that of the user's flag, or else of
/// the hardware's `bits` where they were given, or else of the model's type. A type of more than 16 bits has none that
/// an array runs, and takes the hardware's.
void assign_widths(const Job& job, Program& program);

/// The width at which a step that is no product reads its inputs: that of the widest.
std::uint8_t input_bits(const Program& program, const Step& step);

/// Counts biases and constant operands. The widths must be assigned.
void count_constants(const Job& job, Program& program);

}  // namespace ledge
