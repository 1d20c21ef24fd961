#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "configs/hardware.hpp"

namespace ledge {

/// One value for one dotted key, from a file or from `--set`.
struct Setting {
  std::string key;
  std::optional<std::string> value;  ///< Nothing stands for YAML's null, which removes a memory.
  std::string place = "--set";
};

/// Reads "KEY=VALUE".
Setting parse_setting(std::string_view text);

/// Applies the settings in order, without `check_hardware`. An unknown key is refused with the nearest valid one.
void apply_settings(std::span<const Setting> settings, Hardware& hardware);

}  // namespace ledge
