#include "models/graph.hpp"

#include <array>
#include <unordered_map>
#include <utility>

#include "models/short_names.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

struct TypeFacts {
  std::string_view name;
  Bytes bytes;
};

// clang-format off
constexpr auto kTypes = std::to_array<TypeFacts>({
    {"float32", 4}, {"float16", 2}, {"int32", 4}, {"uint8", 1}, {"int64", 8}, {"string", 1}, {"bool", 1}, {"int16", 2},
    {"complex64", 8}, {"int8", 1}, {"float64", 8}, {"complex128", 16}, {"uint64", 8}, {"resource", 4}, {"variant", 4},
    {"uint32", 4}, {"uint16", 2}, {"int4", 1}, {"bfloat16", 2}, {"int2", 1}, {"uint4", 1}, {"float8", 1},
    {"float8_e5m2", 1}, {"uint2", 1}, {"float4", 1},
});
// clang-format on

void name_uniquely(std::vector<Operator>& operators) {
  std::unordered_map<std::string, int> uses;
  for (Operator& op : operators) {
    const std::string stem = op.name.empty() ? std::string(op_name(op)) : op.name;
    op.name = stem;
    int& count = uses[stem];
    if (count++ == 0) continue;
    while (!uses.emplace(op.name = fmt::format("{}_{}", stem, count), 1).second) ++count;
  }
}

}  // namespace

std::string_view to_string(DataType type) { return kTypes.at(static_cast<std::size_t>(type)).name; }

Bytes element_bytes(DataType type) { return kTypes.at(static_cast<std::size_t>(type)).bytes; }

int element_bits(DataType type) {
  if (type == DataType::int4 || type == DataType::uint4 || type == DataType::float4) return 4;
  if (type == DataType::int2 || type == DataType::uint2) return 2;
  return 8 * static_cast<int>(element_bytes(type));
}

std::string_view op_name(const Operator& op) { return op.custom_name.empty() ? to_string(op.kind) : op.custom_name; }

Shape to_channels_first(const Shape& shape) {
  if (shape.rank() < 3) return shape;
  Shape moved{shape[0], shape.inner(0)};
  for (int axis = 1; axis + 1 < shape.rank(); ++axis) moved.push_back(shape[axis]);
  return moved;
}

Shape to_channels_last(const Shape& shape) {
  if (shape.rank() < 3) return shape;
  Shape moved{shape[0]};
  for (int axis = 2; axis < shape.rank(); ++axis) moved.push_back(shape[axis]);
  moved.push_back(shape[1]);
  return moved;
}

void check_counts(std::size_t operators, std::size_t tensors) {
  if (operators > limits::kOperators || tensors > limits::kTensors) {
    throw InputError("the model is past the limit of {} operators or {} tensors; cut it into parts",
                     format_count(limits::kOperators), format_count(limits::kTensors));
  }
}

void check_graph(Graph& graph) {
  check_counts(graph.operators.size(), graph.tensors.size());
  name_uniquely(graph.operators);

  enum class Seen : std::uint8_t { not_yet, read, written };
  std::vector<Seen> seen(graph.tensors.size());
  const auto state = [&](TensorId id, std::string_view user) -> Seen& {
    if (id < 0 || id >= std::ssize(seen)) throw InputError("{} names no tensor ({}); export the model again", user, id);
    return seen[id];
  };
  const auto write = [&](TensorId id, std::string_view user) {
    if (std::exchange(state(id, user), Seen::written) != Seen::not_yet) {
      throw InputError("{} writes tensor '{}', which is already in use; export the model again", user,
                       graph.tensors[id].name);
    }
  };
  for (const TensorId id : graph.inputs) write(id, "an input");
  for (const Operator& op : graph.operators) {
    for (const TensorId id : op.inputs) {
      if (id != kNoTensor && state(id, op.name) == Seen::not_yet) seen[id] = Seen::read;
    }
    for (const TensorId id : op.outputs) write(id, op.name);
  }
  for (const TensorId id : graph.outputs) state(id, "an output");
  assign_short_names(graph);
  for (std::size_t id = 0; id < seen.size(); ++id) {
    Tensor& tensor = graph.tensors[id];
    tensor.constant = seen[id] != Seen::written && !tensor.variable;
    if (tensor.constant) continue;
    tensor.values.clear();
    tensor.fractions.clear();
  }
}

}  // namespace ledge
