#pragma once

#include "models/sized_graph.hpp"

namespace ledge {

/// Assembles a graph for formats that do not store their shapes, inferring each as it goes.
class GraphBuilder {
 public:
  GraphBuilder() { sized_.graph = &graph_; }
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;

  Graph& graph() { return graph_; }
  const SizedGraph& sized() const { return sized_; }
  Tensor& tensor(TensorId id) { return graph_.tensors[id]; }
  Shape shape(TensorId id) const { return sized_.shapes[id]; }

  TensorId add_tensor(Tensor tensor);
  TensorId add_input(Tensor tensor);
  TensorId add_weights(std::string name, const Shape& shape, DataType type, std::int32_t scales);
  /// A vector that shapes need.
  TensorId add_integers(std::vector<std::int64_t> values);

  /// Adds `op` with new outputs like these, and returns the first. Throws InputError if its shapes cannot work.
  TensorId add_operator(Operator op, std::vector<Tensor> outputs);

  /// What a transposed convolution makes of `input`; `extra` lengthens the rows and the columns.
  Shape transposed_output(TensorId input, const Shape& filter, const Attributes& options,
                          std::array<std::int64_t, 2> extra = {}) const;

 private:
  Graph graph_;
  SizedGraph sized_;
};

}  // namespace ledge
