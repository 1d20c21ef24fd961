// Short names for the places in an array by operand or by band axis. For source files that index many.
#pragma once

#include "program/band_cut.hpp"
#include "program/program.hpp"

namespace ledge {

inline constexpr std::size_t kIn = slot(Operand::inputs);
inline constexpr std::size_t kWeights = slot(Operand::weights);
inline constexpr std::size_t kOut = slot(Operand::outputs);

inline constexpr std::size_t kGroups = slot(BandAxis::groups);
inline constexpr std::size_t kBatch = slot(BandAxis::batch);
inline constexpr std::size_t kColumns = slot(BandAxis::columns);
inline constexpr std::size_t kRows = slot(BandAxis::rows);
inline constexpr std::size_t kKeys = slot(BandAxis::keys);

}  // namespace ledge
