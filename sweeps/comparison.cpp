#include "sweeps/comparison.hpp"

#include <algorithm>

namespace ledge {
namespace {

constexpr PointId kMostPoints = 64;

std::string variant_of(const Space& space, PointId point) {
  std::string variant = space.label_on(1, point);
  for (std::size_t axis = 2; axis < space.axes().size(); ++axis) {
    if (space.axes()[axis].count() == 1) continue;
    variant += fmt::format(" {}={}", space.axes()[axis].name(), space.label_on(axis, point));
  }
  return variant;
}

void add_parts(const Evaluation& evaluation, double sign, std::vector<Component>& parts) {
  for (const Component& component : named_components(evaluation)) {
    auto part = std::ranges::find(parts, component.name, &Component::name);
    if (part == parts.end()) part = parts.insert(part, {component.name});
    part->energy_pj += sign * component.energy_pj;
    part->area_mm2 += sign * component.area_mm2;
  }
}

void set_against(const ComparedPoint& baseline, std::vector<PairedFlag> flags, ComparedPoint& point) {
  point.difference = explain(baseline.result, point.result, std::move(flags));
  add_parts(baseline.result->evaluation, -1, point.part_changes);
  add_parts(point.result->evaluation, 1, point.part_changes);
  std::erase_if(point.part_changes, [](const Component& part) { return part.energy_pj == 0 && part.area_mm2 == 0; });
}

}  // namespace

Comparison compare(const Request& request) {
  const Space space(request);
  if (space.size() < 2) throw InputError("compare needs two configs or two models: add --config A --config B");
  if (space.size() > kMostPoints) {
    throw InputError("compare takes up to {} combinations, not {}; `ledge sweep` takes more", kMostPoints,
                     space.size());
  }
  Comparison comparison{.warnings = space.warnings()};
  std::vector<ComparedPoint>& points = comparison.points;
  const PointId variants = space.size() / std::ssize(space.models());
  for (PointId id = 0; id < space.size(); ++id) {
    ComparedPoint& point = points.emplace_back(ComparedPoint{space.label_on(0, id), variant_of(space, id)});
    point.baseline = id;
    try {
      point.result = space.evaluate_at(id);
    } catch (const InputError& error) {
      point.error = error.what();
      continue;
    }
    PointId baseline = variants == 1 ? 0 : id - id % variants;
    while (!points[baseline].result) ++baseline;
    point.baseline = baseline;
    if (baseline != id) set_against(points[baseline], space.flags_between(baseline, id), point);
  }
  if (std::ranges::none_of(points, [](const ComparedPoint& point) { return point.result != nullptr; })) {
    throw InputError("{}", points.front().error);
  }
  return comparison;
}

}  // namespace ledge
