#pragma once

#include <array>
#include <vector>

#include "configs/field.hpp"
#include "configs/hardware.hpp"

namespace ledge {

inline constexpr int kHardwareFormatVersion = 1;

inline constexpr std::array<std::string_view, 3> kOperandNames{"inputs", "weights", "outputs"};
inline constexpr std::array<std::string_view, 3> kDataflowNames{"weight_stationary", "output_stationary",
                                                                "input_stationary"};

/// The keys at fixed places, with dots between their levels.
std::vector<Field> hardware_fields(Hardware& hardware);
/// The keys under `memories.NAME`.
std::vector<Field> memory_fields(Memory& memory);
/// The keys under `operators.KIND`.
std::vector<Field> operator_fields(OperatorRule& rule);

}  // namespace ledge
