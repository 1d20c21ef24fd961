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

void add_parts(const Evaluation& evaluation, double sign, std::vector<HardwarePart>& parts) {
  const auto add = [&](const std::string& name, double energy_pj, double area_mm2) {
    auto part = std::ranges::find(parts, name, &HardwarePart::name);
    if (part == parts.end()) part = parts.insert(part, {name});
    part->energy_pj += sign * energy_pj;
    part->area_mm2 += sign * area_mm2;
  };
  const Hardware& hardware = *evaluation.hardware;
  const Energy energy = evaluation.consumption().energy;
  const Area area = area_of(hardware);
  add("arithmetic", energy.arithmetic_pj, area.arrays_mm2 + area.vector_units_mm2);
  add("off-chip traffic", energy.off_chip_pj, 0);
  add("fixed logic", 0, area.fixed_mm2);
  for (std::size_t i = 0; i < hardware.memories.size(); ++i) {
    add(hardware.memories[i].name + " memory", energy.memory_pj[i], area.memory_mm2[i]);
  }
}

void set_against(const ComparedPoint& baseline, std::vector<PairedFlag> flags, ComparedPoint& point) {
  point.difference = explain(baseline.result, point.result, std::move(flags));
  add_parts(baseline.result->evaluation, -1, point.part_changes);
  add_parts(point.result->evaluation, 1, point.part_changes);
  std::erase_if(point.part_changes, [](const HardwarePart& part) { return part.energy_pj == 0 && part.area_mm2 == 0; });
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
