// The values that the keys of a YAML model take.
#pragma once

#include <array>
#include <vector>

#include "models/graph.hpp"
#include "support/yaml.hpp"

namespace ledge {

/// The items of a list, nested or not, or of text such as "1x-1x64".
std::vector<std::int64_t> read_integers(const YamlNode& node);

/// Rows and columns; one number is both. `node` is null for a key that is left out.
std::array<std::int32_t, 2> read_sides(const YamlNode* node, std::array<std::int32_t, 2> otherwise = {1, 1});

/// A shape written as 1x224x224x3 or as a list.
Shape read_shape(const YamlNode& node);
/// The same, for extents that have been read from `node`.
Shape checked_shape(const YamlNode& node, const std::vector<std::int64_t>& extents);

DataType read_type(const YamlNode& name);

/// Sets the type, with one scale if it is a quantized one.
void set_type(Tensor& tensor, const YamlNode& name);

}  // namespace ledge
