#pragma once

#include <memory>
#include <vector>

#include "models/graph.hpp"
#include "support/nest.hpp"

namespace ledge {

/// When a tensor's contents and shape become known.
enum class TensorRole : std::uint8_t {
  activation,  ///< Computed at run time, with a fixed shape.
  constant,    ///< Stored in the file.
  folded,      ///< Worked out from shapes and constants alone, before the model runs.
  dynamic,     ///< Even its shape depends on the data; ours is a stand-in.
};

/// A reading of the file that the file itself does not settle.
enum class ShapeAssumptionKind : std::uint8_t {
  resize_is_factor,
  resize_follows_tensor,
  window_spans_map,
  weights_follow_size,
  constant_follows_map,
  unknown_operator_shape,
  slice_keeps_margin,
  open_size,
  positions_past_table,
};

struct ShapeAssumption {
  LayerId layer = kWholeModel;
  ShapeAssumptionKind kind{};
  TensorId tensor = kNoTensor;
};

/// A graph at one input size. It is refilled from point to point without allocating.
struct SizedGraph {
  const Graph* graph = nullptr;
  std::vector<Shape> shapes;      ///< By tensor, weights too; feature maps have their channels last.
  std::vector<TensorRole> roles;  ///< By tensor.
  std::vector<Nest> nests;        ///< By operator, of every kind.
  std::vector<ShapeAssumption> assumptions;
  std::int64_t macs = 0;                    ///< Of convolutions, dense and recurrent layers, and matrix products.
  std::vector<double> folded_values;        ///< The results of shape arithmetic.
  std::vector<std::int32_t> folded_starts;  ///< By tensor: where its values start, or -1.
  std::vector<Caveat> caveats;
  std::shared_ptr<const Graph> own_graph;  ///< Keeps `graph` alive, if it was laid out for this size.

  /// A tensor's shape in the layout of the model's file.
  Shape file_shape(TensorId tensor) const { return file_layout(graph->tensors[tensor], shapes[tensor]); }
};

}  // namespace ledge
