#pragma once

#include "compiler/compiler.hpp"

namespace ledge {

/// What every pass of one compilation reads.
struct Job {
  const SizedGraph& sized;
  const Hardware& hardware;
  const CompileOptions& options;

  const Graph& graph() const { return *sized.graph; }
  const Operator& op(LayerId layer) const { return graph().operators[layer]; }
  LayerId layers() const { return static_cast<LayerId>(graph().operators.size()); }
  const Shape& shape(TensorId tensor) const { return sized.shapes[tensor]; }

  /// Whether the tensor is present and its contents are known only at run time.
  bool computed(TensorId tensor) const {
    return tensor != kNoTensor &&
           (sized.roles[tensor] == TensorRole::activation || sized.roles[tensor] == TensorRole::dynamic);
  }
};

/// The operand at `index`, or `kNoTensor`.
inline TensorId operand(const Operator& op, std::size_t index) {
  return index < op.inputs.size() ? op.inputs[index] : kNoTensor;
}

/// The operand that holds the data, as opposed to weights, axes or sizes.
inline TensorId data_operand(const Operator& op) {
  if (op.kind == OpKind::transpose_conv) return operand(op, 2);
  return operand(op, op.kind == OpKind::split ? 1 : 0);
}

inline bool is_float(DataType type) { return type == DataType::float32 || type == DataType::float16; }

}  // namespace ledge
