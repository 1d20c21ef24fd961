// What the explorer needs to build its controls, as JSON. Results come from the commands.
#pragma once

#include <string>

#include "configs/hardware.hpp"
#include "models/model.hpp"

namespace ledge {

/// The presets and the examples, each with a name and a description.
std::string describe_catalogue();

/// The file's own sizes, of those that flags can change: `width`, `height`, `batch` and named `dims`.
std::string describe_sizes(const Model& model);

/// The keys that have an effect on this hardware, with their values, meanings and choices.
std::string describe_keys(Hardware hardware);

}  // namespace ledge
