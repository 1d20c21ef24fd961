#include "models/input_axes.hpp"

#include <algorithm>

#include "models/shapes/links.hpp"
#include "support/op_kind.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// The first operator that does more to an input than convert or scale its values; null if there is none.
const Operator* first_use(const Graph& graph, const Links& links, TensorId tensor) {
  while (true) {
    const std::vector<LayerId>& users = links.consumers[tensor];
    const auto user =
        std::ranges::find_if(users, [&](LayerId id) { return graph.operators[id].kind != OpKind::shape; });
    if (user == users.end() || graph.operators[*user].outputs.empty()) return nullptr;
    const Operator& op = graph.operators[*user];
    if (!keeps_shape(op.kind) && !is_broadcasting(op.kind)) return &op;
    tensor = op.outputs[0];
  }
}

SizedInput axes_of(const Graph& graph, const Links& links, std::size_t index) {
  const Tensor& tensor = graph.tensors[graph.inputs[index]];
  const Shape& shape = tensor.shape;
  const int rank = shape.rank();
  const Operator* const user = first_use(graph, links, graph.inputs[index]);
  const Shape made = user == nullptr ? Shape{} : graph.tensors[user->outputs[0]].shape;
  const bool transposed = user != nullptr && user->kind == OpKind::transpose && user->inputs.size() > 1 &&
                          graph.tensors[user->inputs[1]].values == std::vector<std::int64_t>{0, 2, 3, 1};
  // Open sides after a fixed axis 1 are those of an image too, even where no window shows it.
  const bool sides_last = rank == 4 && tensor.open_axes >> 1U == 0b110U;
  if (tensor.channels_first || transposed || sides_last)
    return {index, rank - 1, rank > 3 ? std::optional(rank - 2) : std::nullopt};
  if (rank > 3) return {index, rank - 2, rank - 3};
  // An image may come without its one channel, or without its batch.
  if (rank == 3 && made == Shape{shape[0], shape[1], shape[2], 1} && shape[2] > 1) return {index, 2, 1};
  if (rank == 3 && made == Shape{1, shape[0], shape[1], shape[2]} && shape[0] > 1) return {index, 1, 0};
  return {index, std::min(rank - 1, 1)};
}

std::string list_inputs(const Graph& graph) {
  std::string text;
  for (const TensorId id : graph.inputs) {
    const Tensor& tensor = graph.tensors[id];
    text += fmt::format(" --input {}={}", tensor.name, to_string(file_layout(tensor, tensor.shape)));
  }
  return text;
}

/// Returns which input it set.
std::size_t set_input(const Graph& graph, std::string_view text, std::size_t position, std::size_t given,
                      InputShapes& shapes) {
  const std::size_t equals = text.rfind('=');
  const Shape shape =
      parse_shape(equals == std::string_view::npos ? text : text.substr(equals + 1), graph.literal_when_open ? 0 : 1);
  std::size_t index = position;
  if (equals != std::string_view::npos) {
    std::vector<std::string_view> names;
    for (const TensorId id : graph.inputs) names.push_back(graph.tensors[id].name);
    index = choose_name("input", trim(text.substr(0, equals)), names);
  } else if (given != shapes.size()) {
    // Without a name or one shape for each, the rank must tell which input is meant.
    if (given > shapes.size() || std::ranges::count(shapes, shape.rank(), &Shape::rank) != 1) {
      throw InputError("--input {}: name the input, as in{}", text, list_inputs(graph));
    }
    index = std::ranges::find(shapes, shape.rank(), &Shape::rank) - shapes.begin();
  }
  if (shape.rank() != shapes[index].rank() && !lacks_rank(graph.tensors[graph.inputs[index]])) {
    throw InputError("--input {}: give {} dimensions, as in {}", text, shapes[index].rank(), to_string(shapes[index]));
  }
  shapes[index] = shape;
  return index;
}

[[noreturn]] void refuse_dimension(const Graph& graph, std::string_view name) {
  std::vector<std::string_view> names;
  for (const TensorId id : graph.inputs) {
    for (const std::string& axis : graph.tensors[id].axis_names) {
      if (!axis.empty() && !find_name(axis, names)) names.push_back(axis);
    }
  }
  throw InputError(
      "--dim {}: {}", name,
      names.empty() ? "the model names no dimensions; use --input" : "the model's dimensions are " + join(names));
}

/// Only the tokens in a cache may number 0.
void require_cache(const Graph& graph, std::string_view name) {
  for (const TensorId id : graph.inputs) {
    const Tensor& input = graph.tensors[id];
    if (!input.cache && std::ranges::any_of(input.axis_names, [&](const auto& axis) { return same_name(axis, name); }))
      throw InputError("--dim {}=0: give a whole number from 1 to {}", name, limits::kExtent);
  }
}

/// The open axes of inputs that the user has not given follow those of the same name that have been.
void share_symbols(const Graph& graph, const std::vector<bool>& given, InputShapes& shapes) {
  const InputShapes stated = shapes;
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    for (int axis = 0; given[input] && axis < stated[input].rank(); ++axis)
      set_named(graph, axis_name(graph, input, axis), stated[input][axis], shapes);
  }
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    if (given[input]) shapes[input] = stated[input];
  }
}

/// The first axis of every input; or, where the file names the batch, the axes of that name.
void set_batch(const Graph& graph, std::int64_t batch, InputShapes& shapes) {
  std::string_view name;
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    for (int axis = 0; axis < shapes[input].rank(); ++axis) {
      const std::string_view candidate = axis_name(graph, input, axis);
      if (names_batch(candidate) ? !names_batch(name) : name.empty() && axis == 0 && shapes[input].rank() > 1)
        name = candidate;
    }
  }
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    const std::vector<std::string>& names = graph.tensors[graph.inputs[input]].axis_names;
    if (shapes[input].rank() > 1 && (name.empty() || std::ranges::count(names, name) == 0)) shapes[input].set(0, batch);
  }
  set_named(graph, name, batch, shapes);
}

}  // namespace

bool names_batch(std::string_view symbol) { return to_lower(symbol).find("batch") != std::string::npos; }

std::string_view axis_name(const Graph& graph, std::size_t input, int axis) {
  const std::vector<std::string>& names = graph.tensors[graph.inputs[input]].axis_names;
  return axis < std::ssize(names) ? std::string_view(names[axis]) : std::string_view();
}

bool set_named(const Graph& graph, std::string_view name, std::int64_t extent, InputShapes& shapes) {
  bool found = false;
  for (std::size_t input = 0; input < shapes.size() && !name.empty(); ++input) {
    for (int axis = 0; axis < shapes[input].rank(); ++axis) {
      if (!same_name(axis_name(graph, input, axis), name)) continue;
      shapes[input].set(axis, extent);
      found = true;
    }
  }
  return found;
}

std::vector<SizedInput> sized_inputs(const Graph& graph) {
  const Links links(graph);
  std::vector<SizedInput> found;
  int best = 0;
  for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
    const int rank = graph.tensors[graph.inputs[index]].shape.rank();
    if (rank == 0 || graph.tensors[graph.inputs[index]].cache) continue;
    const SizedInput axes = axes_of(graph, links, index);
    const int merit = axes.height_axis ? 4 : rank;
    if (merit > best) found.clear();
    best = std::max(best, merit);
    const std::string_view name = axis_name(graph, index, axes.width_axis);
    const bool repeated =
        !found.empty() && !name.empty() && name == axis_name(graph, found[0].input, found[0].width_axis);
    if (merit == best && !repeated) found.push_back(axes);
  }
  return found;
}

InputShapes stored_input_shapes(const Graph& graph) {
  InputShapes shapes;
  for (const TensorId id : graph.inputs) shapes.push_back(file_layout(graph.tensors[id], graph.tensors[id].shape));
  return shapes;
}

InputShapes requested_input_shapes(const Graph& graph, const std::vector<SizedInput>& candidates,
                                   const SizeRequest& request) {
  InputShapes shapes = stored_input_shapes(graph);
  if (!request.inputs.empty()) {
    std::vector<bool> given(shapes.size());
    for (std::size_t i = 0; i < request.inputs.size(); ++i)
      given[set_input(graph, request.inputs[i], i, request.inputs.size(), shapes)] = true;
    share_symbols(graph, given, shapes);
  }
  for (const NamedExtent& dim : request.dims) {
    if (!set_named(graph, dim.name, dim.extent, shapes)) refuse_dimension(graph, dim.name);
    if (dim.extent == 0) require_cache(graph, dim.name);
  }
  if (request.batch) set_batch(graph, *request.batch, shapes);
  if (!request.width && !request.height) return shapes;
  if (candidates.size() != 1) {
    throw InputError("{} inputs could have the width or height; give their shapes, as in{}", candidates.size(),
                     list_inputs(graph));
  }
  const SizedInput& image = candidates[0];
  const auto set = [&](int axis, std::int64_t extent) {
    shapes[image.input].set(axis, extent);
    // A square image may have one name for both sides, and the user may still give them different sizes.
    const std::string_view name = axis_name(graph, image.input, axis);
    if (!image.height_axis ||
        axis_name(graph, image.input, *image.height_axis) != axis_name(graph, image.input, image.width_axis))
      set_named(graph, name, extent, shapes);
  };
  if (request.width) set(image.width_axis, *request.width);
  if (request.height) {
    if (!image.height_axis)
      throw InputError("the input, {}, has no height; --width sets its length", to_string(shapes[image.input]));
    set(*image.height_axis, *request.height);
  }
  return shapes;
}

}  // namespace ledge
