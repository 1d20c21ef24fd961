#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace ledge {

/// A file built into the binary by `ledge_embed`.
struct EmbeddedFile {
  std::string_view name;  ///< Without folder or extension.
  std::string_view text;
};

inline std::vector<std::string_view> names_of(std::span<const EmbeddedFile> files) {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : files) names.push_back(file.name);
  return names;
}

}  // namespace ledge
