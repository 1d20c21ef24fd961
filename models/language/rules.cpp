#include "models/language/rules.hpp"

#include <algorithm>

#include "models/shapes/rules.hpp"

namespace ledge::rules {
namespace {

const Shape& sequence(const ShapeContext& s, std::size_t input) {
  if (s.in(input).rank() != 3)
    throw InputError("it needs a tensor of batch x tokens x width, not {}", to_string(s.in(input)));
  return s.in(input);
}

std::int64_t cached_tokens(const SizedGraph& sized) {
  const Graph& graph = *sized.graph;
  const auto cache = std::ranges::find_if(graph.inputs, [&](TensorId id) { return graph.tensors[id].cache; });
  return cache == graph.inputs.end() ? 0 : sized.shapes[*cache].inner(1);
}

/// How many pairs of a token and an expert there are.
std::int64_t routes(const Shape& scores, const Attributes& options) {
  return checked_mul(scores[0], scores[1], options.experts_per_token);
}

}  // namespace

void split_heads(const ShapeContext& s) {
  const Shape& in = sequence(s, 0);
  const std::int64_t heads = checked_mul(s.options().block, s.options().heads);
  if (in[2] % heads != 0) throw InputError("a width of {} does not divide into {} heads", in[2], heads);
  s.out() = {in[0], s.options().block, in[1] * s.options().heads, in[2] / heads};
}

void merge_heads(const ShapeContext& s) {
  const Shape& in = s.in(0);
  s.out() = {in[0], in[2] / s.options().heads, checked_mul(in[1], s.options().heads, in[3])};
}

void rope(const ShapeContext& s) {
  s.out() = sequence(s, 0);
  s.sized.shapes[s.id(1)].set(0, s.in(0)[1]);
}

void add_positions(const ShapeContext& s) {
  rope(s);
  if (cached_tokens(s.sized) + s.in(0)[1] > s.options().window)
    s.assume(ShapeAssumptionKind::positions_past_table, s.id(1));
}

void patches_to_tokens(const ShapeContext& s) {
  const Shape& in = s.in(0);
  s.out() = {in[0], in[1] * in[2], in[3]};
}

void prepend_token(const ShapeContext& s) {
  const Shape& in = s.in(1);
  s.out() = {in[0], in[1] + 1, in[2]};
}

void first_token(const ShapeContext& s) { s.out() = {s.in(0)[0], 1, s.in(0)[2]}; }

void dispatch(const ShapeContext& s) {
  const std::int64_t all = routes(s.in(1), s.options());
  const std::int64_t experts = std::min(all, s.in(1)[2]);
  s.out() = {experts, ceil_div(all, experts), s.in(0)[2]};
}

void expert_product(const ShapeContext& s) {
  const Shape& in = s.in(0);
  const std::int64_t units = s.in(1)[2];
  s.out() = {in[0], in[1], units};
  s.nest = product_nest(in[0], in[1], in[2], units);
  // The rows by which an expert falls short of the busiest take time, but are no part of the model's arithmetic.
  const std::int64_t empty_rows = in[0] * in[1] - routes(s.sized.shapes[s.options().like], s.options());
  s.sized.macs -= checked_mul(empty_rows, in[2], units, s.op.repeats);
}

void combine(const ShapeContext& s) { s.out() = {s.in(1)[0], s.in(1)[1], s.in(0)[2]}; }

}  // namespace ledge::rules
