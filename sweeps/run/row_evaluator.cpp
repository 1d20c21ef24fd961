#include "sweeps/run/row_evaluator.hpp"

#include <algorithm>
#include <limits>

namespace ledge {
namespace {

std::int64_t extent_at(const std::optional<InputAxis>& axis, const InputShapes& shapes) {
  return axis ? shapes[axis->input][axis->axis] : 0;
}

double trend_between(const RowFigures& before, const RowFigures& after, const Axis& axis) {
  if (!axis.is_extent()) return std::numeric_limits<double>::infinity();
  const auto growth = [](std::int64_t from, std::int64_t to) {
    return static_cast<double>(to) / static_cast<double>(std::max<std::int64_t>(from, 1));
  };
  // Strides round feature maps up, so the arithmetic may grow by more than the input does.
  return std::max(
      {growth(before.input_elements, after.input_elements), growth(before.summary.macs, after.summary.macs), 1.0});
}

std::vector<RuleShare> shares_of(const Evaluation& evaluation, const Model& model) {
  std::vector<RuleShare> shares = shares_by_rule(evaluation);
  // A graph that was laid out for this size alone numbers its layers otherwise.
  if (&evaluation.graph() != &model.graph()) {
    for (RuleShare& share : shares) share.layer = kWholeModel;
  }
  return shares;
}

}  // namespace

std::string RowEvaluator::fill(PointId point, EvaluatedPoint& slot) {
  slot.point = -1;
  space_.size_at(point, size_);
  RowFigures& figures = slot.figures;
  figures = {.point = point, .width = size_.width.value_or(0), .height = size_.height.value_or(0)};
  try {
    const Model& model = space_.model_of(point);
    const InputShapes shapes = model.input_shapes(size_);
    figures.width = extent_at(model.width_axis(), shapes);
    figures.height = extent_at(model.height_axis(), shapes);
    for (const Shape& shape : shapes) figures.input_elements = checked_add(figures.input_elements, shape.elements());
    if (const std::int64_t number = space_.hardware_of(point); number != slot.hardware_number) {
      slot.hardware = space_.hardware_at(point);
      slot.hardware_number = number;
    }
    evaluate(model, shapes, slot.hardware, space_.options(), compiler_, slot.evaluation);
    figures.summary = slot.evaluation.summary();
  } catch (const InputError& error) {
    return error.what();
  }
  slot.point = point;
  return {};
}

bool RowEvaluator::find_neighbour(PointId point, EvaluatedPoint& slot) {
  const PointId earliest = std::max(point - point % space_.line_length(), point - kCliffWindow);
  if (slot.point >= run_start_ && slot.point < point) return slot.point >= earliest;
  for (PointId earlier = run_start_ - 1; earlier >= earliest; --earlier) {
    if (fill(earlier, slot).empty()) return true;
  }
  return false;
}

void RowEvaluator::visit(PointId point, Row& row) {
  if (point != next_) {
    run_start_ = point;
    slots_[latest_].point = -1;
  }
  next_ = point + 1;
  EvaluatedPoint& before = slots_[latest_];
  EvaluatedPoint& after = slots_[1 - latest_];
  row.error = fill(point, after);
  static_cast<RowFigures&>(row) = after.figures;
  if (!row.works()) return;
  if (keep_shares_) row.shares = shares_of(after.evaluation, space_.model_of(point));
  latest_ = 1 - latest_;
  if (!find_neighbour(point, before)) return;
  row.cliff = find_cliff({before.evaluation, before.figures.summary}, {after.evaluation, after.figures.summary},
                         trend_between(before.figures, after.figures, *space_.line_axis()), difference_);
  if (row.cliff) row.cliff->from = before.point;
}

}  // namespace ledge
