#pragma once

#include <string_view>
#include <vector>

namespace ledge {

/// Reads the value of "--rates": the calls a second of each of `models`, with commas between. Empty is 1 each.
std::vector<double> parse_rates(std::string_view text, std::size_t models);

}  // namespace ledge
