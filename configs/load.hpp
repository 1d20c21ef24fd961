#pragma once

#include <span>
#include <string>

#include "configs/hardware.hpp"
#include "configs/settings.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"

namespace ledge {

inline constexpr std::string_view kDefaultConfig = "coral-usb";

/// Reads a preset, a YAML file or a SCALE-Sim .cfg, applies `settings` over it, and checks the result.
Hardware load_hardware(const std::string& preset_or_path, std::span<const Setting> settings = {});

/// The same for YAML in memory.
Hardware parse_hardware(const TextFile& file, std::span<const Setting> settings = {});

std::span<const EmbeddedFile> preset_files();

}  // namespace ledge
