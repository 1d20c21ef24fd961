#include "models/yaml/values.hpp"

#include <algorithm>
#include <iterator>

#include "support/text.hpp"

namespace ledge {

std::vector<std::int64_t> read_integers(const YamlNode& node) {
  std::vector<std::int64_t> values;
  if (node.kind != YamlNode::Kind::scalar) {
    for (const YamlNode& item : node.items()) {
      if (&item == &node) node.fail("give a list of whole numbers");
      std::ranges::copy(read_integers(item), std::back_inserter(values));
    }
    return values;
  }
  const std::string text = replace_all(node.text(), "×", "x");
  for (const std::string_view field : split(text, "xX,")) {
    values.push_back(node.located([&] { return parse_integer(field, -limits::kExtent, limits::kExtent); }));
  }
  return values;
}

std::array<std::int32_t, 2> read_sides(const YamlNode* node, std::array<std::int32_t, 2> otherwise) {
  if (node == nullptr) return otherwise;
  const std::vector<std::int64_t> values = read_integers(*node);
  if (values.empty() || values.size() > 2 || std::ranges::min(values) < 1)
    node->fail("give one positive number, or rows and columns as in [3, 1]");
  return {static_cast<std::int32_t>(values.front()), static_cast<std::int32_t>(values.back())};
}

Shape read_shape(const YamlNode& node) { return checked_shape(node, read_integers(node)); }

Shape checked_shape(const YamlNode& node, const std::vector<std::int64_t>& extents) {
  if (extents.empty() || std::ssize(extents) > limits::kRank || std::ranges::min(extents) < 1) {
    node.fail(fmt::format("give a shape of 1 to {} positive numbers, as in 1x224x224x3", limits::kRank));
  }
  Shape shape;
  for (const std::int64_t extent : extents) shape.push_back(extent);
  return shape;
}

DataType read_type(const YamlNode& name) {
  std::vector<std::string_view> names;
  for (int type = 0; type <= static_cast<int>(DataType::float8); ++type)
    names.push_back(to_string(static_cast<DataType>(type)));
  return static_cast<DataType>(name.choice(names));
}

void set_type(Tensor& tensor, const YamlNode& name) {
  tensor.type = read_type(name);
  tensor.scales =
      tensor.type == DataType::int8 || tensor.type == DataType::uint8 || tensor.type == DataType::int16 ? 1 : 0;
}

}  // namespace ledge
