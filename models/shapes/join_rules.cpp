#include <algorithm>

#include "models/shapes/rules.hpp"

namespace ledge::rules {
namespace {

/// Resizes each constant operand along the axes, other than `spared`, on which it matched a computed one.
void adapt_constants(const ShapeContext& s, int spared_inner_axis) {
  const auto fixed = [&](std::size_t i) { return s.is_constant(i) || s.sized.roles[s.id(i)] == TensorRole::folded; };
  std::size_t live = 0;
  while (live < s.op.inputs.size() && fixed(live)) ++live;
  if (live == s.op.inputs.size()) return;
  for (std::size_t i = 0; i < s.op.inputs.size(); ++i) {
    if (!fixed(i) || s.in(i) != s.base(i)) continue;
    Shape& shape = s.sized.shapes[s.id(i)];
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const std::int64_t wanted = s.in(live).inner(axis);
      const bool broadcasts = spared_inner_axis < 0 && shape.inner(axis) == 1;
      if (axis == spared_inner_axis || broadcasts || shape.inner(axis) != s.base(live).inner(axis) ||
          shape.inner(axis) == wanted)
        continue;
      shape.set(shape.rank() - 1 - axis, wanted);
      s.sized.folded_starts[s.id(i)] = -1;
      s.assume(ShapeAssumptionKind::constant_follows_map, s.id(i));
    }
  }
}

[[noreturn]] void mismatch(const Shape& a, const Shape& b) {
  throw InputError("it joins {} and {}, which do not match", to_string(a), to_string(b));
}

}  // namespace

Shape broadcast(const Shape& a, const Shape& b) {
  if (a == b) return a;
  Shape out;
  for (int axis = std::max(a.rank(), b.rank()) - 1; axis >= 0; --axis) {
    if (a.inner(axis) != b.inner(axis) && a.inner(axis) != 1 && b.inner(axis) != 1) mismatch(a, b);
    out.push_back(a.inner(axis) == 1 ? b.inner(axis) : a.inner(axis));
  }
  return out;
}

void elementwise(const ShapeContext& s) {
  if (s.plan.grid != kNoTensor) s.sized.shapes[s.plan.grid] = s.planned_shape();
  if (s.adapts()) adapt_constants(s, -1);
  Shape out = s.in(0);
  for (std::size_t i = 1; i < s.op.inputs.size(); ++i) out = broadcast(out, s.in(i));
  s.out() = out;
}

void concatenate(const ShapeContext& s) {
  const int joined = resolve_axis(s.options().axis, s.in(0).rank());
  if (s.adapts()) adapt_constants(s, s.in(0).rank() - 1 - joined);
  Shape out = s.in(0);
  for (std::size_t i = 1; i < s.op.inputs.size(); ++i) {
    const Shape& next = s.in(i);
    if (next.rank() != out.rank()) mismatch(s.in(0), next);
    for (int axis = 0; axis < out.rank(); ++axis) {
      if (axis != joined && next[axis] != out[axis]) mismatch(s.in(0), next);
    }
    out.set(joined, out[joined] + next[joined]);
  }
  s.out() = out;
}

void append(const ShapeContext& s) {
  const Shape& past = s.in(0);
  const Shape& fresh = s.in(1);
  if (fresh.rank() < 2) mismatch(past, fresh);
  const int rows = fresh.rank() - 2;
  Shape out = fresh;
  out.set(rows, past.inner(1));
  if (out != past) mismatch(past, fresh);
  // What even the first new token cannot see has been overwritten.
  const std::int64_t window = s.options().window;
  out.set(rows, (window > 0 ? std::min(past[rows], window - 1) : past[rows]) + fresh[rows]);
  s.out() = out;
  s.nest = elementwise_nest(s.sized.graph->tensors[s.id(0)].cache ? fresh : out);
}

void pack(const ShapeContext& s) {
  if (s.adapts()) adapt_constants(s, limits::kRank);
  const Shape& in = s.in(0);
  for (std::size_t i = 1; i < s.op.inputs.size(); ++i) {
    if (s.in(i) != in) mismatch(in, s.in(i));
  }
  const int added = resolve_axis(s.options().axis, in.rank() + 1);
  Shape out;
  for (int axis = 0; axis <= in.rank(); ++axis)
    out.push_back(axis == added ? std::ssize(s.op.inputs) : in[axis - (axis > added ? 1 : 0)]);
  s.out() = out;
}

}  // namespace ledge::rules
