#include "models/builder.hpp"

#include "models/shapes/infer.hpp"
#include "support/error.hpp"

namespace ledge {

TensorId GraphBuilder::add_tensor(Tensor tensor) {
  check_counts(graph_.operators.size(), graph_.tensors.size() + 1);
  graph_.tensors.push_back(std::move(tensor));
  grow(sized_);
  return static_cast<TensorId>(graph_.tensors.size()) - 1;
}

TensorId GraphBuilder::add_input(Tensor tensor) { return graph_.inputs.emplace_back(add_tensor(std::move(tensor))); }

TensorId GraphBuilder::add_weights(std::string name, const Shape& shape, DataType type, std::int32_t scales) {
  const auto buffer = static_cast<std::int32_t>(graph_.tensors.size());
  return add_tensor(
      {.name = std::move(name), .type = type, .shape = shape, .constant = true, .buffer = buffer, .scales = scales});
}

TensorId GraphBuilder::add_integers(std::vector<std::int64_t> values) {
  const TensorId id =
      add_weights(fmt::format("constant_{}", graph_.tensors.size()), {std::ssize(values)}, DataType::int32, 0);
  tensor(id).values = std::move(values);
  return id;
}

TensorId GraphBuilder::add_operator(Operator op, std::vector<Tensor> outputs) {
  if (outputs.empty()) throw InputError("it has no output");
  for (Tensor& output : outputs) op.outputs.push_back(add_tensor(std::move(output)));
  const auto layer = static_cast<LayerId>(graph_.operators.size());
  const Operator& added = graph_.operators.emplace_back(std::move(op));
  grow(sized_);
  infer_stored(graph_, sized_, layer);
  return added.outputs[0];
}

Shape GraphBuilder::transposed_output(TensorId input, const Shape& filter, const Attributes& options,
                                      std::array<std::int64_t, 2> extra) const {
  Shape out = shape(input);
  if (out.rank() != 3 && out.rank() != 4) throw InputError("it needs a feature map, not {}", to_string(out));
  for (int side = 4 - out.rank(); side < 2; ++side) {
    const int axis = out.rank() - 3 + side;
    const std::int64_t stride = side == 0 ? options.row_stride : options.column_stride;
    const std::int64_t reach =
        (filter[1 + side] - 1) * (side == 0 ? options.row_dilation : options.column_dilation) + 1;
    const std::int64_t padded =
        checked_add((out[axis] - 1) * stride, reach) + extra[side] - options.pads[side] - options.pads[side + 2];
    out.set(axis, options.padding == Padding::same ? out[axis] * stride : padded);
  }
  out.set(out.rank() - 1, filter[0]);
  return out;
}

}  // namespace ledge
