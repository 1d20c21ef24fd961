#pragma once

#include "models/model.hpp"

namespace ledge {

/// An input that `--width` could mean, with its axes in the file's layout.
struct SizedInput {
  std::size_t input = 0;
  int width_axis = 0;
  std::optional<int> height_axis;
};

/// The graph's images, or failing those its signals. Inputs whose width has one symbolic name count once.
std::vector<SizedInput> sized_inputs(const Graph& graph);

/// The inputs' shapes in the file.
InputShapes stored_input_shapes(const Graph& graph);

/// Throws InputError if the request does not suit the graph.
InputShapes requested_input_shapes(const Graph& graph, const std::vector<SizedInput>& candidates,
                                   const SizeRequest& request);

}  // namespace ledge
