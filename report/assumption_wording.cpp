#include <fmt/core.h>

#include "report/table.hpp"
#include "report/wording.hpp"

namespace ledge {
namespace {

std::string_view reading(ShapeAssumptionKind kind) {
  switch (kind) {
    case ShapeAssumptionKind::resize_is_factor: return "keeps its scale factor at other input sizes";
    case ShapeAssumptionKind::resize_follows_tensor: return "resizes to the size of another feature map";
    case ShapeAssumptionKind::window_spans_map: return "pools over the whole feature map at any size";
    case ShapeAssumptionKind::weights_follow_size: return "has weights that grow with the input, so needs retraining";
    case ShapeAssumptionKind::constant_follows_map: return "has a constant that grows with the feature map";
    case ShapeAssumptionKind::unknown_operator_shape: return "is unknown, and keeps the output shape in the file";
  }
  return {};
}

}  // namespace

std::string describe(const ShapeAssumption& assumption, const SizedGraph& sized) {
  return fmt::format("'{}' {}.", short_name(layer_name(*sized.graph, assumption.layer)), reading(assumption.kind));
}

}  // namespace ledge
