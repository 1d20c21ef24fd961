#pragma once

#include <cstdint>

/// Input past these is refused at once. docs/reference/conventions.md lists them for users.
namespace ledge::limits {

inline constexpr std::int64_t kModelFileBytes = (std::int64_t{1} << 31) - 1;
inline constexpr std::int64_t kTextFileBytes = 4 << 20;
inline constexpr std::int64_t kMappingFileBytes = 64 << 20;  ///< Room for the tiles of `kOperators` layers.
inline constexpr int kOperators = 100'000;
inline constexpr int kTensors = 400'000;
inline constexpr int kBodyDepth = 32;  ///< Of functions, branches and loops inside each other.
inline constexpr int kRank = 8;
inline constexpr std::int64_t kExtent = (std::int64_t{1} << 31) - 1;
inline constexpr std::int64_t kTensorElements = std::int64_t{1} << 40;
inline constexpr int kYamlDepth = 32;
/// With every alias expanded. A long file may have one node for every four bytes, up to `kLongYamlNodes`.
inline constexpr int kYamlNodes = 500'000;
inline constexpr int kLongYamlNodes = 5'000'000;
inline constexpr std::int64_t kSweepPoints = 100'000'000;

}  // namespace ledge::limits
