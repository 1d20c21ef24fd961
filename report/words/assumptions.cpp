#include <fmt/core.h>

#include "report/words/names.hpp"
#include "report/words/rules.hpp"

namespace ledge {
namespace {

std::string_view reading(ShapeAssumptionKind kind) {
  switch (kind) {
    case ShapeAssumptionKind::resize_is_factor: return "keeps its scale factor (overrule: --assume LAYER=like:OTHER)";
    case ShapeAssumptionKind::resize_follows_tensor:
      return "resizes to match another feature map (overrule: --assume LAYER=factor)";
    case ShapeAssumptionKind::window_spans_map: return "pools the whole feature map (overrule: --assume LAYER=fixed)";
    case ShapeAssumptionKind::weights_follow_size:
      return "has weights that change with the input, so needs retraining (overrule: --assume LAYER=fixed)";
    case ShapeAssumptionKind::constant_follows_map:
      return "has a constant that follows the feature map (overrule: --assume LAYER=fixed)";
    case ShapeAssumptionKind::unknown_operator_shape:
      return "has no known shape rule; axes that matched its input follow it, and the rest stay as in the file";
    case ShapeAssumptionKind::slice_keeps_margin:
      return "keeps its distance from the map's edges (overrule: --assume LAYER=fixed)";
    case ShapeAssumptionKind::open_size: return "has no size in the file; give one with --input";
    case ShapeAssumptionKind::positions_past_table:
      return "needs more positions than the model has learnt; its table is taken to grow";
  }
  return {};
}

}  // namespace

std::string describe(const ShapeAssumption& assumption, const SizedGraph& sized) {
  if (assumption.kind == ShapeAssumptionKind::open_size) {
    return fmt::format("Input '{}' {}. {} stands in.", tensor_label(*sized.graph, assumption.tensor),
                       reading(assumption.kind), to_string(sized.file_shape(assumption.tensor)));
  }
  return fmt::format("{} {}.", quoted_layer(*sized.graph, assumption.layer), reading(assumption.kind));
}

}  // namespace ledge
