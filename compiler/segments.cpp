#include "compiler/segments.hpp"

#include <algorithm>
#include <numeric>

#include "support/error.hpp"

namespace ledge {
namespace {

Bytes constant_bytes(const SizedGraph& sized, const Operator& op) {
  Bytes bytes = 0;
  for (const TensorId input : op.inputs) {
    if (input == kNoTensor || sized.roles[input] != TensorRole::constant) continue;
    bytes = checked_add(bytes,
                        checked_mul(sized.shapes[input].elements(), element_bytes(sized.graph->tensors[input].type)));
  }
  return bytes;
}

LayerId first_output(const Graph& graph) {
  std::vector<bool> is_output(graph.tensors.size());
  for (const TensorId output : graph.outputs) is_output[output] = true;
  const auto found = std::ranges::find_if(graph.operators, [&](const Operator& op) {
    return std::ranges::any_of(op.outputs, [&](TensorId output) { return is_output[output]; });
  });
  return static_cast<LayerId>(found - graph.operators.begin());
}

}  // namespace

std::vector<Range> find_segments(const SizedGraph& sized, std::int64_t count) {
  const Graph& graph = *sized.graph;
  if (count < 1 || count > kMostSegments) throw InputError("--segments {}: give 1 to {}", count, kMostSegments);
  const auto layers = static_cast<LayerId>(graph.operators.size());
  std::vector<Bytes> bytes(graph.operators.size());
  std::ranges::transform(graph.operators, bytes.begin(), [&](const Operator& op) { return constant_bytes(sized, op); });
  const Bytes share = std::accumulate(bytes.begin(), bytes.end(), Bytes{0}, checked_add) / count + 1;
  const LayerId last_start = std::min(first_output(graph), layers - 1);
  if (count > std::max(last_start, 0) + 1) {
    throw InputError("{}: --segments {} is too many; it has operators for {}", graph.name, count, last_start + 1);
  }

  std::vector<Range> segments;
  LayerId next = 0;
  for (std::int64_t left = count - 1; left > 0; --left) {
    Range segment{next, 1};
    // Each later segment keeps one operator.
    for (Bytes taken = bytes[next]; segment.end() + left <= last_start; ++segment.count) {
      if (taken > 0 && bytes[segment.end()] > 0 && taken + bytes[segment.end()] > share) break;
      taken += bytes[segment.end()];
    }
    segments.push_back(segment);
    next = segment.end();
  }
  segments.push_back({next, layers - next});
  return segments;
}

SizedGraph extract_segment(const SizedGraph& sized, Range layers, Graph& graph) {
  const Graph& whole = *sized.graph;
  graph = whole;
  graph.operators.assign(whole.operators.begin() + layers.first, whole.operators.begin() + layers.end());
  graph.inputs.clear();
  graph.outputs.clear();

  std::vector<bool> wanted_later(whole.tensors.size());
  for (const TensorId output : whole.outputs) wanted_later[output] = true;
  for (const Operator& op : std::span(whole.operators).subspan(layers.end())) {
    for (const TensorId input : op.inputs) {
      if (input != kNoTensor) wanted_later[input] = true;
    }
  }
  const auto computed = [&](TensorId id) {
    return id != kNoTensor && sized.roles[id] != TensorRole::constant && sized.roles[id] != TensorRole::folded;
  };
  std::vector<bool> present(whole.tensors.size());
  for (const Operator& op : graph.operators) {
    for (const TensorId input : op.inputs) {
      if (!computed(input) || present[input]) continue;
      present[input] = true;
      graph.inputs.push_back(input);
    }
    for (const TensorId output : op.outputs) {
      present[output] = true;
      if (computed(output) && wanted_later[output]) graph.outputs.push_back(output);
    }
  }

  SizedGraph part = sized;
  part.graph = &graph;
  part.nests.assign(sized.nests.begin() + layers.first, sized.nests.begin() + layers.end());
  std::erase_if(part.assumptions,
                [&](const ShapeAssumption& a) { return a.layer < layers.first || a.layer >= layers.end(); });
  for (ShapeAssumption& assumption : part.assumptions) assumption.layer -= layers.first;
  part.macs = 0;
  for (LayerId layer = 0; layer < layers.count; ++layer) {
    if (is_product(graph.operators[layer].kind)) part.macs = checked_add(part.macs, part.nests[layer].macs());
  }
  return part;
}

}  // namespace ledge
