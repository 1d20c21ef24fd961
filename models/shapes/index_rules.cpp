#include <algorithm>
#include <array>
#include <cmath>

#include "models/shapes/rules.hpp"

namespace ledge::rules {
namespace {

void add_axes(Shape& to, const Shape& from, int first, int end) {
  for (int axis = first; axis < end; ++axis) to.push_back(from[axis]);
}

/// The positions of the entries that are not zero: a row for each, or in ONNX a column.
void nonzero(const ShapeContext& s) {
  const Shape& in = s.in(0);
  const KnownValues values(s.sized, s.id(0));
  std::vector<std::int64_t> found;
  for (int i = 0; i < values.size() && values.known(); ++i) {
    if (values.real(i) != 0) found.push_back(i);
  }
  const std::int64_t count = values.known() ? std::ssize(found) : in.elements();
  const bool by_column = s.options().transpose_a;
  s.out() = by_column ? Shape{in.rank(), count} : Shape{count, in.rank()};
  if (!values.known() && s.sized.roles[s.op.outputs[0]] == TensorRole::folded)
    s.sized.caveats.push_back({s.layer, CaveatKind::guessed_shape});
  if (!values.known() || !s.folds()) return;
  std::vector<double> positions(s.out().elements());
  for (std::int64_t i = 0; i < count; ++i) {
    for (int axis = in.rank() - 1; axis >= 0; found[i] /= in[axis--])
      positions[by_column ? axis * count + i : i * in.rank() + axis] = static_cast<double>(found[i] % in[axis]);
  }
  s.fold(positions);
}

}  // namespace

void gather(const ShapeContext& s) {
  const bool lookup = s.op.kind == OpKind::embedding_lookup;
  const Shape& table = s.in(lookup ? 1 : 0);
  const Shape& indices = s.in(lookup ? 0 : 1);
  const int axis = resolve_axis(s.options().axis, table.rank());
  Shape out;
  add_axes(out, table, 0, axis);
  add_axes(out, indices, s.options().batch_dims == 0 ? 0 : resolve_axis(s.options().batch_dims, indices.rank() + 1),
           indices.rank());
  add_axes(out, table, axis + 1, table.rank());
  s.out() = out;
}

void gather_nd(const ShapeContext& s) {
  const Shape& table = s.in(0);
  const Shape& indices = s.in(1);
  Shape out;
  add_axes(out, indices, 0, indices.rank() - 1);
  add_axes(out, table, resolve_axis(indices.inner(0) + std::max(s.options().batch_dims, 0), table.rank() + 1),
           table.rank());
  s.out() = out;
}

void top_k(const ShapeContext& s) {
  Shape out = s.in(0);
  const int axis = resolve_axis(s.options().axes.empty() ? -1 : s.options().axes[0], out.rank());
  const std::int64_t wanted = s.known_values(1)[0];
  if (wanted > out[axis]) throw InputError("it takes the best {} of only {}", wanted, out[axis]);
  out.set(axis, wanted);
  s.out(0) = s.out(1) = out;
}

void one_hot(const ShapeContext& s) {
  const Shape& in = s.in(0);
  const int axis = resolve_axis(s.options().axis, in.rank() + 1);
  Shape out;
  add_axes(out, in, 0, axis);
  out.push_back(s.known_values(1)[0]);
  add_axes(out, in, axis, in.rank());
  s.out() = out;
}

void shape_of(const ShapeContext& s) {
  const Shape shape = s.options().channels_first ? to_channels_first(s.in(0)) : s.in(0);
  const auto place = [&](int axis) { return std::clamp(axis < 0 ? axis + shape.rank() : axis, 0, shape.rank()); };
  std::array<double, limits::kRank> values{};
  int count = 0;
  if (s.op.kind == OpKind::rank) {
    values[count++] = shape.rank();
  } else {
    for (int axis = place(s.options().axis); axis < place(s.options().end_axis); ++axis)
      values[count++] = static_cast<double>(shape[axis]);
  }
  s.out() = s.op.kind == OpKind::rank ? Shape{} : Shape{count};
  s.fold(std::span(values).first(count));
}

void shaped_by_operand(const ShapeContext& s) {
  const bool broadcasts = s.op.kind == OpKind::broadcast_to;
  Shape out = s.planned_shape();
  if (s.plan.mode != ShapePlan::Mode::symbolic) {
    const KnownValues extents = s.known_values(broadcasts ? 1 : (s.op.kind == OpKind::scatter_nd ? 2 : 0));
    for (int axis = 0; axis < extents.size(); ++axis) out.push_back(extents[axis]);
  }
  s.out() = broadcasts ? broadcast(s.in(0), out) : out;
}

void range(const ShapeContext& s) {
  const double steps = std::ceil((s.known_values(1).real(0) - s.known_values(0).real(0)) / s.known_values(2).real(0));
  s.out() = {checked_round(std::max(steps, 0.0))};
}

// The stand-in for a shape that depends on the data is the largest that it can be.
void data_dependent(const ShapeContext& s) {
  const Shape& in = s.in(0);
  if (s.op.kind == OpKind::where) {
    nonzero(s);
  } else if (s.op.kind == OpKind::unique) {
    s.out(0) = s.out(1) = in;
  } else {
    const std::int64_t boxes = in.inner(1);
    std::int64_t kept = boxes;
    if (s.has(2) && KnownValues(s.sized, s.id(2)).known())
      kept = std::clamp<std::int64_t>(s.known_values(2)[0], 1, std::max<std::int64_t>(boxes, 1));
    // ONNX's has one output, which gives the batch and class of each box too.
    if (s.op.outputs.size() == 1) s.out() = {kept, 3};
    for (std::size_t output = 0; output + 1 < s.op.outputs.size(); ++output) s.out(output) = {kept};
  }
}

}  // namespace ledge::rules
