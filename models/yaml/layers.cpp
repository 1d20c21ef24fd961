#include "models/yaml/layers.hpp"

#include <algorithm>

#include "models/language/attention.hpp"
#include "models/shapes/shape_context.hpp"
#include "models/yaml/values.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

using Names = std::initializer_list<std::string_view>;

std::size_t choose(const YamlNode& node, Names names) { return node.choice({names.begin(), names.size()}); }

std::int64_t count(const YamlNode& node) { return node.integer(1, limits::kExtent); }

bool flag(const YamlLayer& l, std::string_view key, bool otherwise = false) {
  const YamlNode* const node = l.node.find(key);
  return node == nullptr ? otherwise : node->boolean();
}

Shape input_shape(const YamlLayer& l) { return l.builder.shape(l.op.inputs[0]); }

void add_integers(YamlLayer& l, std::vector<std::int64_t> values) {
  l.op.inputs.push_back(l.builder.add_integers(std::move(values)));
}

void read_activation(YamlLayer& l) {
  const YamlNode* const activation = l.node.find("activation");
  l.op.attributes.fused_activation = activation != nullptr && choose(*activation, {"none", "relu", "relu6"}) != 0;
}

/// Unless the file says otherwise, weights take the type of the input, and int8 ones have a scale for each filter.
void add_parameters(YamlLayer& l, const Shape& shape, std::int64_t filters, bool per_channel) {
  const DataType type = l.builder.tensor(l.op.inputs[0]).type;
  const bool quantized = l.builder.tensor(l.op.inputs[0]).scales > 0;
  const auto scales = static_cast<std::int32_t>(!quantized ? 0 : per_channel && type != DataType::uint8 ? filters : 1);
  l.op.inputs.push_back(
      l.builder.add_weights(l.op.name + "/weights", shape,
                            l.settings.weights_type.value_or(type == DataType::int16 ? DataType::int8 : type), scales));
  if (flag(l, "bias", true))
    l.op.inputs.push_back(
        l.builder.add_weights(l.op.name + "/bias", {filters}, quantized ? DataType::int32 : type, scales));
  read_activation(l);
}

void read_window(YamlLayer& l, std::array<std::int32_t, 2> usual_stride, Padding usual_padding) {
  Attributes& options = l.op.attributes;
  const auto stride = read_sides(l.node.find("stride"), usual_stride);
  const auto dilation = read_sides(l.node.find("dilation"));
  options.row_stride = stride[0];
  options.column_stride = stride[1];
  options.row_dilation = dilation[0];
  options.column_dilation = dilation[1];
  const YamlNode* const padding = l.node.find("padding");
  options.padding = padding == nullptr ? usual_padding : static_cast<Padding>(choose(*padding, {"same", "valid"}));
}

void convolution(YamlLayer& l) {
  read_window(l, {1, 1}, Padding::same);
  const auto [rows, columns] = read_sides(l.node.find("kernel"));
  const std::int64_t channels = input_shape(l).inner(0);
  const auto optional_count = [&](std::string_view key) {
    return l.node.find(key) == nullptr ? 1 : count(l.node.at(key));
  };
  if (l.op.kind == OpKind::depthwise_conv_2d) {
    const std::int64_t filters = channels * optional_count("multiplier");
    return add_parameters(l, {1, rows, columns, filters}, filters, true);
  }
  const std::int64_t groups = optional_count("groups");
  if (channels % groups != 0) throw InputError("{} channels do not divide into {} groups", channels, groups);
  const Shape filter{count(l.node.at("filters")), rows, columns, channels / groups};
  add_parameters(l, filter, filter[0], true);
  if (l.op.kind != OpKind::transpose_conv) return;
  const Shape out = l.builder.transposed_output(l.op.inputs[0], filter, l.op.attributes);
  std::swap(l.op.inputs[0], l.op.inputs[1]);
  l.op.inputs.insert(l.op.inputs.begin(), l.builder.add_integers({out.begin(), out.end()}));
}

void dense(YamlLayer& l) {
  l.op.attributes.keep_dims = input_shape(l).rank() > 2;
  if (l.op.inputs.size() == 2 && l.node.find("units") == nullptr) return read_activation(l);
  if (l.op.inputs.size() > 1) throw InputError("give one layer and units, or the values and the weights in from");
  const std::int64_t units = count(l.node.at("units"));
  add_parameters(l, {units, input_shape(l).inner(0)}, units, false);
}

/// TFLite's operands: weights for the input and for the state at each gate, no peepholes, and a bias at each gate.
void lstm(YamlLayer& l) {
  constexpr int kGates = 4;
  constexpr int kPeepholes = 3;
  const std::int64_t units = count(l.node.at("units"));
  const Tensor input = l.builder.tensor(l.op.inputs[0]);
  const auto add_gates = [&](std::string_view part, const Shape& shape, DataType type) {
    for (int gate = 0; gate < kGates; ++gate) {
      l.op.inputs.push_back(
          l.builder.add_weights(fmt::format("{}/{}_{}", l.op.name, part, gate), shape, type, input.scales));
    }
  };
  add_gates("input_weights", {units, input.shape.inner(0)}, l.settings.weights_type.value_or(input.type));
  add_gates("state_weights", {units, units}, l.settings.weights_type.value_or(input.type));
  l.op.inputs.insert(l.op.inputs.end(), kPeepholes, kNoTensor);
  add_gates("bias", {units}, input.scales > 0 ? DataType::int32 : input.type);
}

void pool(YamlLayer& l) {
  const YamlNode& kernel = l.node.at("kernel");
  l.op.attributes.global = same_name(kernel.scalar, "global");
  const auto window = l.op.attributes.global ? read_sides(nullptr) : read_sides(&kernel);
  l.op.attributes.window_rows = window[0];
  l.op.attributes.window_columns = window[1];
  read_window(l, window, Padding::valid);
}

void resize(YamlLayer& l) {
  const YamlNode* const mode = l.node.find("mode");
  if (mode != nullptr)
    l.op.kind = choose(*mode, {"nearest", "bilinear"}) == 0 ? OpKind::resize_nearest_neighbor : OpKind::resize_bilinear;
  Attributes& options = l.op.attributes;
  options.align_corners = flag(l, "align_corners");
  options.half_pixel_centers = flag(l, "half_pixel_centers");
  if (std::ranges::count_if(Names{"scale", "like", "size"},
                            [&](std::string_view key) { return l.node.find(key) != nullptr; }) != 1) {
    throw InputError("give one of scale, like and size");
  }
  const auto [rows, columns] = read_sides(l.node.find("size"), read_sides(l.node.find("scale")));
  if (l.node.find("size") != nullptr) return add_integers(l, {rows, columns});
  if (const YamlNode* const like = l.node.find("like")) {
    options.like = l.find_tensor(*like);
    return add_integers(l, {l.builder.shape(options.like).inner(2), l.builder.shape(options.like).inner(1)});
  }
  options.row_scale = rows;
  options.column_scale = columns;
  add_integers(l, {input_shape(l).inner(2) * rows, input_shape(l).inner(1) * columns});
}

void reduce(YamlLayer& l) {
  const bool picks = traits_of(l.op.kind).has(OpTraits::kGivesIndex);
  const YamlNode* const axes = l.node.find("axes");
  add_integers(l, axes != nullptr ? read_integers(*axes)
                  : picks         ? std::vector<std::int64_t>{-1}
                                  : std::vector<std::int64_t>{1, 2});
  l.op.attributes.keep_dims = flag(l, "keep_dims");
  if (picks && l.node.find("type") == nullptr) l.outputs[0] = {.name = l.op.name, .type = DataType::int64};
}

void arithmetic(YamlLayer& l) {
  if (const YamlNode* const constant = l.node.find("constant")) {
    DataType type = l.builder.tensor(l.op.inputs[0]).type;
    if (is_product(l.op.kind)) type = l.settings.weights_type.value_or(type);
    const NamedShape shape = l.settings.dims.read(*constant);
    l.op.inputs.push_back(l.builder.add_weights(l.op.name + "/constant", checked_shape(*constant, shape.extents), type,
                                                l.builder.tensor(l.op.inputs[0]).scales));
    follow_names(shape, l.builder.graph(), l.op);
  }
  if (l.op.inputs.size() < 2) throw InputError("give two layers in from, or the shape of a constant");
  l.op.attributes.transpose_a = flag(l, "transpose_a");
  l.op.attributes.transpose_b = flag(l, "transpose_b");
  read_activation(l);
}

void join(YamlLayer& l) {
  const YamlNode* const axis = l.node.find("axis");
  l.op.attributes.axis = axis == nullptr ? input_shape(l).rank() - 1
                                         : static_cast<std::int32_t>(axis->integer(-limits::kRank, limits::kRank));
}

void slice(YamlLayer& l) {
  const std::vector<std::int64_t> end = read_integers(l.node.at("end"));
  const auto list = [&](std::string_view key, std::int64_t otherwise) {
    return l.node.find(key) == nullptr ? std::vector(end.size(), otherwise) : read_integers(l.node.at(key));
  };
  for (std::size_t axis = 0; axis < std::min<std::size_t>(end.size(), limits::kRank); ++axis)
    l.op.attributes.end_mask |= end[axis] == 0 ? 1 << axis : 0;
  add_integers(l, list("begin", 0));
  add_integers(l, end);
  add_integers(l, list("stride", 1));
}

void reshape(YamlLayer& l) {
  const NamedShape shape = l.settings.dims.read(l.node.at("shape"));
  add_integers(l, shape.extents);
  follow_names(shape, l.builder.graph(), l.op);
}

void rms_norm(YamlLayer& l) {
  const Tensor input = l.builder.tensor(l.op.inputs[0]);
  l.op.inputs.push_back(l.builder.add_weights(l.op.name + "/gain", {input.shape.inner(0)}, input.type, input.scales));
}

std::int64_t heads(const YamlLayer& l) { return l.node.find("heads") == nullptr ? 1 : count(l.node.at("heads")); }

void attention(YamlLayer& l) {
  const std::vector<TensorId> from = l.op.inputs;
  if (from.size() != 3) throw InputError("give the queries, the keys and the values in from");
  AttentionLayer layer{.name = l.op.name, .heads = heads(l), .cache_type = l.settings.cache_type};
  if (const YamlNode* const window = l.node.find("window")) layer.window = count(*window);
  if (const YamlNode* const cache = l.node.find("cache")) layer.cache = l.settings.dims.named(*cache);
  layer.causal = flag(l, "causal", layer.window > 0 || layer.cache);
  if (layer.window > 0 && !layer.causal) throw InputError("a window looks back from each token, so it is causal");
  l.op = add_attention(layer, from[0], from[1], from[2], l.builder);
  l.op.name = layer.name;
}

/// Any other operator takes its integer operands, and its shape where no rule gives it, as they are.
void plain(YamlLayer& l) {
  if (const YamlNode* const code = l.node.find("code")) l.op.custom_name = code->text();
  if (const YamlNode* const axis = l.node.find("axis"))
    l.op.attributes.axis = static_cast<std::int32_t>(axis->integer(-limits::kRank, limits::kRank));
  if (const YamlNode* const operands = l.node.find("operands")) {
    for (const YamlNode& operand : operands->items()) add_integers(l, read_integers(operand));
  }
  // SPLIT alone takes its axis first.
  if (l.op.kind == OpKind::split)
    l.op.inputs.insert(l.op.inputs.begin(),
                       l.builder.add_integers({l.node.find("axis") == nullptr ? -1 : l.op.attributes.axis}));
  Tensor& out = l.outputs[0];
  out.shape = l.node.find("shape") == nullptr ? input_shape(l) : read_shape(l.node.at("shape"));
  if (l.node.find("type") == nullptr && (l.op.kind == OpKind::dequantize || l.op.kind == OpKind::shape)) {
    out = {.name = out.name, .type = l.op.kind == OpKind::shape ? DataType::int32 : DataType::float32};
  }
  const std::int64_t outputs = l.node.find("outputs") == nullptr ? 1 : l.node.at("outputs").integer(1, kMostValues);
  for (int index = 1; index < outputs; ++index) l.outputs.emplace_back(l.outputs[0]).name += fmt::format(":{}", index);
}

struct Form {
  std::string_view name;
  OpKind kind;
  void (*read)(YamlLayer&);
  std::string_view keys;
  bool joins = false;
};

constexpr std::string_view kConvolutionKeys = "filters kernel stride dilation padding groups bias activation sparsity";
constexpr std::string_view kPoolKeys = "kernel stride padding";
constexpr std::string_view kResizeKeys = "scale like size mode align_corners half_pixel_centers";

void block(YamlLayer& l) { l.op.attributes.block = static_cast<std::int32_t>(count(l.node.at("block"))); }

constexpr auto kForms = std::to_array<Form>({
    {"conv", OpKind::conv_2d, convolution, kConvolutionKeys},
    {"transposed_conv", OpKind::transpose_conv, convolution, kConvolutionKeys},
    {"depthwise", OpKind::depthwise_conv_2d, convolution, "multiplier kernel stride dilation padding bias activation"},
    {"dense", OpKind::fully_connected, dense, "units bias activation sparsity", true},
    {"lstm", OpKind::unidirectional_sequence_lstm, lstm, "units"},
    {"matmul", OpKind::batch_matmul, arithmetic, "constant transpose_a transpose_b sparsity", true},
    {"max_pool", OpKind::max_pool_2d, pool, kPoolKeys},
    {"average_pool", OpKind::average_pool_2d, pool, kPoolKeys},
    {"l2_pool", OpKind::l2_pool_2d, pool, kPoolKeys},
    {"resize", OpKind::resize_nearest_neighbor, resize, kResizeKeys},
    {"resize_bilinear", OpKind::resize_bilinear, resize, kResizeKeys},
    {"concat", OpKind::concatenation, join, "axis", true},
    {"reshape", OpKind::reshape, reshape, "shape"},
    {"flatten", OpKind::reshape,
     [](YamlLayer& l) {
       add_integers(l, {input_shape(l)[0], -1});
     },
     ""},
    {"transpose", OpKind::transpose, [](YamlLayer& l) { add_integers(l, read_integers(l.node.at("order"))); }, "order"},
    {"pad", OpKind::pad, [](YamlLayer& l) { add_integers(l, read_integers(l.node.at("pads"))); }, "pads"},
    {"tile", OpKind::tile, [](YamlLayer& l) { add_integers(l, read_integers(l.node.at("copies"))); }, "copies"},
    {"slice", OpKind::strided_slice, slice, "begin end stride"},
    {"depth_to_space", OpKind::depth_to_space, block, "block"},
    {"space_to_depth", OpKind::space_to_depth, block, "block"},
    {"attention", OpKind::batch_matmul, attention, "heads causal window cache", true},
    {"rms_norm", OpKind::rms_normalization, rms_norm, ""},
    {"rope", OpKind::rope, [](YamlLayer& l) { make_rope(heads(l), l.op, l.builder); }, "heads"},
});

Form form_of(OpKind kind, std::string_view name) {
  if (const auto form = std::ranges::find(kForms, kind, &Form::kind); form != kForms.end())
    return {name, kind, form->read, form->keys, form->joins};
  if (is_reduction(kind)) return {name, kind, reduce, "axes keep_dims"};
  if (is_broadcasting(kind)) return {name, kind, arithmetic, "constant activation", true};
  if (!traits_of(kind).yaml.empty()) return {name, kind, plain, ""};
  return {name, kind, plain, "code axis operands shape outputs", true};
}

/// Everything that `op` may say: the short names, and then the names in the table of operators.
struct Vocabulary {
  Vocabulary() : forms(kForms.begin(), kForms.end()) {
    for (const auto column : {&OpTraits::yaml, &OpTraits::name}) {
      for (std::size_t kind = 0; kind < kOpTraits.size(); ++kind) {
        const std::string_view name = kOpTraits[kind].*column;
        if (!name.empty()) forms.push_back(form_of(static_cast<OpKind>(kind), name));
      }
    }
    for (const Form& form : forms) names.push_back(form.name);
  }

  std::vector<Form> forms;
  std::vector<std::string_view> names;
};

const Form& find_form(const YamlNode& op) {
  static const Vocabulary vocabulary;
  return vocabulary.forms[op.choice(vocabulary.names)];
}

}  // namespace

std::optional<Sparsity> read_sparsity(const YamlNode& map) {
  const YamlNode* const node = map.find("sparsity");
  if (node == nullptr) return std::nullopt;
  return node->located([&text = node->text()] { return parse_sparsity(text); });
}

void read_layer(YamlLayer& layer) {
  const Form& form = find_form(layer.node.at("op"));
  std::vector<std::string_view> keys = split(form.keys, " ");
  std::erase(keys, "");
  keys.insert(keys.end(), {"op", "name", "from", "type", "version"});
  layer.node.allow_keys(keys);
  if (layer.op.inputs.size() > 1 && !form.joins) layer.node.at("from").fail("this operator takes one layer");
  layer.op.kind = form.kind;
  if (const YamlNode* const version = layer.node.find("version"))
    layer.op.version = static_cast<std::int32_t>(count(*version));
  if (const YamlNode* const type = layer.node.find("type")) set_type(layer.outputs[0], *type);
  const std::optional<Sparsity> own = read_sparsity(layer.node);
  layer.op.attributes.sparsity = own ? own : layer.settings.sparsity;
  form.read(layer);
}

}  // namespace ledge
