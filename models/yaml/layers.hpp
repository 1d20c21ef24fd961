#pragma once

#include <functional>

#include "models/builder.hpp"
#include "models/yaml/dimensions.hpp"
#include "support/yaml.hpp"

namespace ledge {

/// What the top of a file says for all its layers.
struct YamlSettings {
  Dimensions dims;
  std::optional<DataType> weights_type;
  std::optional<DataType> cache_type;
  std::optional<Sparsity> sparsity;
};

/// The `sparsity` of a layer or of the file, if it has one.
std::optional<Sparsity> read_sparsity(const YamlNode& map);

/// One entry of `layers`, on its way to being an operator.
struct YamlLayer {
  const YamlNode& node;
  const YamlSettings& settings;
  GraphBuilder& builder;
  std::function<TensorId(const YamlNode&)> find_tensor;
  Operator op;  ///< Its name, and its inputs from `from`, are there already.
  std::vector<Tensor> outputs;
};

/// Reads `op` and the keys that go with it, and adds the constants that they stand for.
void read_layer(YamlLayer& layer);

}  // namespace ledge
