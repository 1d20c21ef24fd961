#pragma once

#include <vector>

#include "models/graph.hpp"

namespace ledge {

/// Which operator writes each tensor, and which read it.
struct Links {
  explicit Links(const Graph& graph) : producer(graph.tensors.size(), kWholeModel), consumers(graph.tensors.size()) {
    for (LayerId layer = 0; layer < std::ssize(graph.operators); ++layer) {
      for (const TensorId output : graph.operators[layer].outputs) producer[output] = layer;
      for (const TensorId input : graph.operators[layer].inputs) {
        if (input != kNoTensor) consumers[input].push_back(layer);
      }
    }
  }

  std::vector<LayerId> producer;  ///< `kWholeModel` for inputs and constants.
  std::vector<std::vector<LayerId>> consumers;
};

}  // namespace ledge
