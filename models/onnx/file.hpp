// An ONNX file as plain data, so that one source alone compiles the protobuf headers.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "models/graph.hpp"

namespace ledge {

struct OnnxAttribute {
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  std::string text;
  std::optional<Tensor> tensor;
};

struct OnnxNode {
  std::string type;
  std::string name;
  std::vector<std::string> inputs;  ///< An omitted one is empty.
  std::vector<std::string> outputs;
  std::map<std::string, OnnxAttribute, std::less<>> attributes;

  bool has(std::size_t input) const { return input < inputs.size() && !inputs[input].empty(); }
  /// Empty if it is absent.
  const OnnxAttribute& attribute(std::string_view key) const;
  std::int32_t integer(std::string_view key, std::int32_t otherwise, std::size_t index = 0) const;
};

struct OnnxFile {
  std::vector<Tensor> inputs;  ///< An open axis has the extent 1.
  std::vector<Tensor> constants;
  std::vector<OnnxNode> nodes;
  std::vector<std::string> outputs;
  std::map<std::string, Tensor> declared;  ///< The shapes and types that the file gives for computed tensors.
};

/// Skips the weights. Throws an InputError that does not name the file.
OnnxFile parse_onnx(std::string_view bytes);

/// From a value of TensorProto.DataType.
DataType onnx_data_type(std::int64_t code);

}  // namespace ledge
