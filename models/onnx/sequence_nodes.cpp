// Sequences and optionals. They hold tensors only while the file is converted, and cost nothing themselves.
#include <algorithm>

#include "models/onnx/conversion.hpp"

namespace ledge {
namespace {

void forward_sequence(OnnxConversion& c, OnnxValues items) {
  constexpr std::int64_t kItemsPerStep = 256;
  c.builder.spend(std::ssize(items) / kItemsPerStep);
  for (OnnxValue& item : items) item.producer = kWholeModel;
  c.forward({.items = std::make_shared<const OnnxValues>(std::move(items))});
}

/// Throws UnknownExtents for a sequence that the model is given, or that an unknown operator makes.
const OnnxValues& items_of(const OnnxValue& sequence) {
  if (!sequence.items) throw UnknownExtents();
  return *sequence.items;
}

/// The one of `count` places that an input names in a sequence of this length; the last if it is omitted.
std::int64_t position(OnnxConversion& c, std::size_t input, std::int64_t length, std::int64_t count) {
  const std::vector<std::int64_t> given = c.integers("", input);
  const std::int64_t index = given.empty() ? count - 1 : given[0] + (given[0] < 0 ? length : 0);
  if (index < 0 || index >= count) throw InputError("it takes entry {} of {}", index, length);
  return index;
}

void construct(OnnxConversion& c) {
  OnnxValues items;
  for (std::size_t i = 0; i < c.node->inputs.size(); ++i) items.push_back(c.input(i));
  forward_sequence(c, std::move(items));
}

void insert(OnnxConversion& c) {
  OnnxValues items = items_of(c.any_input(0));
  items.insert(items.begin() + position(c, 2, std::ssize(items), std::ssize(items) + 1), c.input(1));
  forward_sequence(c, std::move(items));
}

void erase(OnnxConversion& c) {
  OnnxValues items = items_of(c.any_input(0));
  items.erase(items.begin() + position(c, 1, std::ssize(items), std::ssize(items)));
  forward_sequence(c, std::move(items));
}

void item_at(OnnxConversion& c) {
  const OnnxValue sequence = c.any_input(0);
  const OnnxValues& items = items_of(sequence);
  c.forward(items[position(c, 1, std::ssize(items), std::ssize(items))]);
}

void concatenate_sequence(OnnxConversion& c) {
  c.forward(join_values(c, items_of(c.any_input(0)), c.node->integer("axis", 0), c.node->integer("new_axis", 0) != 0));
}

void split_sequence(OnnxConversion& c) {
  const OnnxValue data = c.in_onnx_order(c.input(0));
  const int axis = c.axis(data, c.node->integer("axis", 0));
  const TensorId along = c.builder.add_integers({axis});
  if (c.node->has(1) && c.shape(c.input(1)).rank() > 0) {
    const std::int64_t parts = c.builder.settle_extent(c.known(1), 0);
    return forward_sequence(
        c,
        c.compute_several("split", {.kind = OpKind::split_v, .inputs = {data.tensor, c.known(1), along}}, data, parts));
  }
  const std::int64_t extent = c.builder.settle_extent(data.tensor, axis);
  if (extent == 0) return forward_sequence(c, {});
  if (!c.node->has(1) && c.node->integer("keepdims", 1) == 0)
    return forward_sequence(
        c, c.compute_several("split", {.kind = OpKind::unpack, .inputs = {data.tensor}, .attributes = {.axis = axis}},
                             data, extent));
  const std::int64_t length = c.node->has(1) ? c.integers("", 1)[0] : 1;
  if (length < 1) throw InputError("its parts must have at least one entry");
  const std::int64_t parts = ceil_div(extent, length);
  c.builder.spend(parts);
  std::vector<std::int64_t> sizes(parts, length);
  sizes.back() = -1;
  const Operator op{.kind = OpKind::split_v, .inputs = {data.tensor, c.builder.add_integers(std::move(sizes)), along}};
  forward_sequence(c, c.compute_several("split", op, data, parts));
}

}  // namespace

OnnxValue join_values(OnnxConversion& c, const OnnxValues& parts, std::int32_t axis, bool stacked) {
  if (parts.empty()) throw InputError("it has nothing to join");
  Operator op{.kind = stacked ? OpKind::pack : OpKind::concatenation, .attributes = {.axis = axis}};
  for (const OnnxValue& part : parts) {
    if (part.tensor == kNoTensor) throw InputError("it can join only tensors");
    op.inputs.push_back(c.in_onnx_order(part).tensor);
  }
  return c.compute("joined", std::move(op), c.in_onnx_order(parts[0]));
}

OnnxValue slice_at(OnnxConversion& c, const OnnxValue& whole, std::int32_t axis, std::int64_t index) {
  return c.compute(
      "step",
      {.kind = OpKind::gather, .inputs = {whole.tensor, c.add_scalar(index).tensor}, .attributes = {.axis = axis}},
      whole);
}

void add_sequence_nodes(OnnxHandlers& handlers) {
  add_handler(handlers, "SequenceEmpty SequenceConstruct", construct);
  add_handler(handlers, "SequenceInsert", insert);
  add_handler(handlers, "SequenceErase", erase);
  add_handler(handlers, "SequenceAt", item_at);
  add_handler(handlers, "SequenceLength",
              [](OnnxConversion& c) { c.forward(c.add_scalar(std::ssize(items_of(c.any_input(0))))); });
  add_handler(handlers, "ConcatFromSequence", concatenate_sequence);
  add_handler(handlers, "SplitToSequence", split_sequence);
  add_handler(handlers, "Optional OptionalGetElement", [](OnnxConversion& c) { c.forward(c.any_input(0)); });
  add_handler(handlers, "OptionalHasElement",
              [](OnnxConversion& c) { c.forward(c.add_scalar(c.any_input(0).absent() ? 0 : 1, DataType::boolean)); });
}

}  // namespace ledge
