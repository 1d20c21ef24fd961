#include "sim/data/points.hpp"

namespace ledge::machine {

Points points_of(const Box& box) {
  Points points;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const auto [first, end] = box[axis].range;
    points[axis].reserve(std::max<std::int64_t>(end - first, 0));
    for (std::int64_t i = first; i < end; ++i) points[axis].push_back(box[axis].at(i));
  }
  return points;
}

std::int64_t count_of(const Points& points) {
  return std::ssize(points[0]) * std::ssize(points[1]) * std::ssize(points[2]) * std::ssize(points[3]);
}

Points read_at(const TensorView& view, Points points) {
  for (std::size_t axis = 0; axis < points.size(); ++axis) {
    for (std::int64_t& at : points[axis]) at = at < 0 || at >= view.space[axis] ? kNowhere : view.locate(axis, at);
  }
  return points;
}

Points written_at(const TensorView& view, Points points) {
  for (std::size_t axis = 0; axis < points.size(); ++axis) {
    for (std::int64_t& at : points[axis]) at = at < 0 || at >= view.extents[axis] ? kNowhere : at;
  }
  return points;
}

Points distinct(Points points) {
  for (std::vector<std::int64_t>& along : points) {
    std::erase(along, kNowhere);
    along.erase(std::unique(along.begin(), along.end()), along.end());
  }
  return points;
}

Offsets packed_offsets(const Points& held, Points points) {
  std::int64_t pitch = 1;
  for (std::size_t axis = 0; axis < points.size(); pitch *= std::ssize(held[axis++])) {
    const std::vector<std::int64_t>& there = held[axis];
    auto found = there.begin();
    for (std::int64_t& at : points[axis]) {
      if (found != there.end() && *found < at && ++found != there.end() && *found < at)
        found = std::lower_bound(found, there.end(), at);
      at = found != there.end() && *found == at ? (found - there.begin()) * pitch : kNowhere;
    }
  }
  return points;
}

Ring::Ring(const Extents& extents, std::int64_t skipped) : first(skipped) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis].outer = extents[axis];
}

Offsets Ring::offsets(Points points) const {
  std::int64_t pitch = 1;
  for (std::size_t axis = 0; axis < points.size(); ++axis) {
    const auto [outer, split, inner] = axes[axis];
    for (std::int64_t& at : points[axis]) {
      if (at < 0) continue;
      if (split > 1 || at >= outer) at = at / split % outer * inner + at % split % inner;
      at = at * pitch + (axis == 0 ? first : 0);
    }
    pitch *= outer * inner;
  }
  return points;
}

}  // namespace ledge::machine
