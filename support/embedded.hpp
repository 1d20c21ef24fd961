#pragma once

#include <span>
#include <string_view>

namespace ledge {

/// A file built into the binary by `ledge_embed`.
struct EmbeddedFile {
  std::string_view name;  ///< Without folder or extension.
  std::string_view text;
};

}  // namespace ledge
