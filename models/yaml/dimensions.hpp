// The named dimensions of a YAML model, and the shapes that mention them.
#pragma once

#include "models/builder.hpp"
#include "models/model.hpp"
#include "support/yaml.hpp"

namespace ledge {

struct NamedShape {
  std::vector<std::int64_t> extents;  ///< With each dimension at the value that the file gives it.
  std::vector<std::string> names;     ///< By axis; none at all if no axis has one.
};

class Dimensions {
 public:
  /// `dims` is null for a file that has none.
  explicit Dimensions(const YamlNode* dims);

  /// The dimension that `node` names.
  const NamedExtent& named(const YamlNode& node) const;
  /// Reads numbers and names, as in [1, tokens, 256] or 1xtokensx256.
  NamedShape read(const YamlNode& node) const;

 private:
  void read_text(const YamlNode& node, NamedShape& shape) const;

  std::vector<NamedExtent> all_;  ///< The longest names first.
};

/// Makes a RESHAPE's target, or else the operator's last operand, follow the inputs' axes that have these names.
void follow_names(const NamedShape& shape, const Graph& graph, Operator& op);

}  // namespace ledge
