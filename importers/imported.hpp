#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ledge {

/// The first line of every file that an import writes, by which a later one knows that it may replace it.
inline constexpr std::string_view kImportMark =
    "# Written by `ledge import`, which replaces this file while this line is here.\n";

/// Another tool's design, as the text of ledge's files. One that the input does not give is empty.
struct Imported {
  std::string hardware;
  std::string model;
  std::string mapping;
  std::vector<std::string> notes;  ///< What was left out or changed.
};

}  // namespace ledge
