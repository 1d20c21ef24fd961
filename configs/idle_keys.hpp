#pragma once

#include <span>
#include <string>
#include <vector>

#include "configs/field.hpp"
#include "configs/hardware.hpp"

namespace ledge {

/// A key that is set, and lacks some or all of its effect.
struct IdleKey {
  std::string key;
  Effect effect;
  bool inherited = false;  ///< It still has its preset's value, and another key took its effect away.
};

/// A key is set if it differs from its default. Presets also record facts of a real chip that change nothing yet, such
/// as banks; such a key is set if it differs from the preset.
std::vector<IdleKey> idle_keys(const Hardware& hardware);

/// All warnings about these variants of one config, as a sweep makes them, each said once. Keys that are idle for one
/// reason share a warning, and so do all that were inherited.
std::vector<std::string> hardware_warnings(std::span<const Hardware> variants);

/// Warnings about the compiler's flags, if they are given and this hardware has no use for them.
std::vector<std::string> flag_warnings(const Hardware& hardware, bool objective, bool multiple_subgraphs,
                                       bool no_fusion);

}  // namespace ledge
