#include "models/language/hugging_face.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/language/architecture.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

using nlohmann::json;

/// One object of the file. A key that is null counts as left out.
class Keys {
 public:
  explicit Keys(const json& object) : object_(object) {}

  const json* find(const char* key) const {
    const auto entry = object_.find(key);
    return entry == object_.end() || entry->is_null() ? nullptr : &*entry;
  }
  bool is_null(const char* key) const { return object_.contains(key) && find(key) == nullptr; }

  std::int64_t count(const char* key) const {
    if (find(key) == nullptr) throw InputError("'{}' is missing; use the file that the model was saved with", key);
    return count_of(key, *find(key));
  }
  std::int64_t count(const char* key, std::int64_t otherwise, std::int64_t least = 1) const {
    return find(key) == nullptr ? otherwise : count_of(key, *find(key), least);
  }
  /// Rows and columns; one number is both.
  std::array<std::int64_t, 2> sides(const char* key) const {
    const json* const pair = find(key);
    if (pair == nullptr || !pair->is_array() || pair->size() != 2) return {count(key), count(key)};
    return {count_of(key, pair->front()), count_of(key, pair->back())};
  }
  bool flag(const char* key, bool otherwise = false) const {
    return find(key) == nullptr ? otherwise : read(key, *find(key), parse_boolean);
  }
  std::string text(const char* key, std::string_view otherwise = "") const {
    return find(key) == nullptr ? std::string(otherwise) : read(key, *find(key), to_lower);
  }

 private:
  template <typename Parse>
  static std::invoke_result_t<Parse, std::string_view> read(const char* key, const json& value, const Parse& parse) {
    if (value.is_structured()) throw InputError("'{}': give one value, not a list or an object", key);
    try {
      return parse(trim(value.is_string() ? value.get<std::string>() : value.dump()));
    } catch (const InputError& error) {
      throw InputError("'{}': {}", key, error.what());
    }
  }
  static std::int64_t count_of(const char* key, const json& value, std::int64_t least = 1) {
    return read(key, value, [least](std::string_view text) { return parse_integer(text, least, limits::kExtent); });
  }

  const json& object_;
};

void refuse_if(bool asked, std::string_view key) {
  if (asked) throw InputError("'{}' is not modelled; export this model to ONNX", key);
}

DataType read_type(const Keys& keys) {
  const std::string name = replace_all(keys.text("dtype", keys.text("torch_dtype", "float32")), "torch.", "");
  if (name.starts_with("float8")) return DataType::float8;
  constexpr std::array kWeightTypes{DataType::float32, DataType::float16, DataType::bfloat16, DataType::float64,
                                    DataType::int8};
  std::array<std::string_view, kWeightTypes.size()> names;
  std::ranges::transform(kWeightTypes, names.begin(), [](DataType type) { return to_string(type); });
  return kWeightTypes[choose_name("dtype", name, names)];
}

/// Nothing for a scheme whose width the file does not state.
std::optional<DataType> quantized_type(const Keys& scheme) {
  if (scheme.text("quant_method").find("fp8") != std::string::npos) return DataType::float8;
  const std::int64_t bits = scheme.flag("load_in_4bit") ? 4 : scheme.flag("load_in_8bit") ? 8 : scheme.count("bits", 0);
  if (bits != 4 && bits != 8) return std::nullopt;
  return bits == 4 ? DataType::int4 : DataType::int8;
}

/// Any other function is one pass of the lanes too.
OpKind activation_named(std::string_view name) {
  if (name == "silu" || name == "swish") return OpKind::silu;
  if (name == "relu") return OpKind::relu;
  return name.find("gelu") != std::string_view::npos ? OpKind::gelu : OpKind::unary_function;
}

std::int64_t even_depth(const Architecture& model) {
  if (model.width % model.heads != 0)
    throw InputError("a width of {} does not divide into {} heads", model.width, model.heads);
  return model.width / model.heads;
}

void read_sizes(const Keys& keys, std::string_view activation, Architecture& model) {
  model.width = keys.count("hidden_size");
  model.heads = model.key_value_heads = keys.count("num_attention_heads");
  model.inner_width = keys.count("intermediate_size");
  model.stacks = {{keys.count("num_hidden_layers")}};
  model.activation = activation_named(keys.text("hidden_act", activation));
}

/// What Llama's relatives share. Each has its own number of heads of keys for a file that leaves it out.
void read_rotary_decoder(const Keys& keys, std::int64_t usual_key_value_heads, Architecture& model) {
  read_sizes(keys, "silu", model);
  model.vocabulary = keys.count("vocab_size");
  if (usual_key_value_heads == 0 || keys.is_null("num_key_value_heads")) usual_key_value_heads = model.heads;
  model.key_value_heads = keys.count("num_key_value_heads", usual_key_value_heads);
  if (model.heads % model.key_value_heads != 0) {
    throw InputError("'num_key_value_heads', {}, must divide 'num_attention_heads', {}", model.key_value_heads,
                     model.heads);
  }
  model.head_depth = keys.find("head_dim") != nullptr ? keys.count("head_dim") : even_depth(model);
  model.norm = OpKind::rms_normalization;
  model.gated = true;
  model.qkv_bias = model.output_bias = keys.flag("attention_bias");
  model.mlp_bias = keys.flag("mlp_bias");
}

void read_llama(const Keys& keys, Architecture& model) { read_rotary_decoder(keys, 0, model); }

std::int64_t window_of(const Keys& keys, std::int64_t usual) {
  return keys.is_null("sliding_window") ? 0 : keys.count("sliding_window", usual);
}

void read_mistral(const Keys& keys, Architecture& model) {
  read_rotary_decoder(keys, 8, model);
  model.stacks[0].window = window_of(keys, 4096);
}

void read_mixtral(const Keys& keys, Architecture& model) {
  read_rotary_decoder(keys, 8, model);
  model.stacks[0].window = window_of(keys, 0);
  model.experts = keys.count("num_local_experts");
  model.experts_per_token = keys.count("num_experts_per_tok");
  if (model.experts_per_token > model.experts) {
    throw InputError("'num_experts_per_tok', {}, is more than 'num_local_experts', {}", model.experts_per_token,
                     model.experts);
  }
}

/// Qwen's window applies to some of its blocks.
void read_qwen(const Keys& keys, Architecture& model) {
  read_rotary_decoder(keys, 32, model);
  const std::int64_t window = keys.flag("use_sliding_window") ? window_of(keys, 4096) : 0;
  const std::int64_t blocks = model.stacks[0].count;
  std::int64_t sliding = blocks - std::min(blocks, keys.count("max_window_layers", 28, 0));
  if (const json* const kinds = keys.find("layer_types")) {
    sliding = std::count(kinds->begin(), kinds->end(), "sliding_attention");
    if (sliding + std::count(kinds->begin(), kinds->end(), "full_attention") != blocks)
      throw InputError("'layer_types' must say full_attention or sliding_attention for each of the {} layers", blocks);
  }
  if (window == 0) return;
  model.stacks = {{blocks - sliding}, {sliding, window}};
  std::erase_if(model.stacks, [](const Blocks& stack) { return stack.count == 0; });
}

void read_qwen2(const Keys& keys, Architecture& model) {
  read_qwen(keys, model);
  model.qkv_bias = true;
  model.output_bias = false;
}

void read_qwen3(const Keys& keys, Architecture& model) {
  read_qwen(keys, model);
  model.head_depth = keys.count("head_dim", 128);
  model.norms_heads = true;
}

void read_gpt2(const Keys& keys, Architecture& model) {
  refuse_if(keys.flag("add_cross_attention"), "add_cross_attention");
  model.width = keys.count("n_embd");
  model.heads = model.key_value_heads = keys.count("n_head");
  model.head_depth = even_depth(model);
  model.inner_width = keys.count("n_inner", 4 * model.width);
  model.stacks = {{keys.count("n_layer")}};
  model.vocabulary = keys.count("vocab_size");
  model.positions = keys.count("n_positions", 1024);
  model.activation = activation_named(keys.text("activation_function", "gelu"));
}

void read_bert(const Keys& keys, Architecture& model) {
  for (const char* const key : {"add_cross_attention", "is_decoder"}) refuse_if(keys.flag(key), key);
  const std::string positions = keys.text("position_embedding_type", "absolute");
  refuse_if(positions != "absolute", "position_embedding_type: " + positions);
  read_sizes(keys, "gelu", model);
  model.family = Family::text_encoder;
  model.head_depth = even_depth(model);
  model.vocabulary = keys.count("vocab_size");
  model.positions = keys.count("max_position_embeddings", 512);
  model.pooled_width = model.width;
}

void read_vit(const Keys& keys, Architecture& model) {
  read_sizes(keys, "gelu", model);
  model.family = Family::image_encoder;
  model.head_depth = even_depth(model);
  model.image = keys.sides("image_size");
  model.patch = keys.sides("patch_size");
  if (model.patch[0] > model.image[0] || model.patch[1] > model.image[1])
    throw InputError("'patch_size' is larger than 'image_size'");
  model.channels = keys.count("num_channels", 3);
  model.qkv_bias = keys.flag("qkv_bias", true);
  model.pooled_width = keys.count("pooler_output_size", model.width);
}

constexpr auto kModelTypes =
    std::to_array<std::string_view>({"llama", "mistral", "mixtral", "qwen2", "qwen3", "gpt2", "bert", "vit"});
constexpr std::array kReaders{read_llama, read_mistral, read_mixtral, read_qwen2,
                              read_qwen3, read_gpt2,    read_bert,    read_vit};

json parse(const TextFile& file) {
  try {
    return json::parse(file.text(), [](int depth, json::parse_event_t /*event*/, const json& /*value*/) {
      if (depth > limits::kYamlDepth) throw InputError("it is nested more than {} deep", limits::kYamlDepth);
      return true;
    });
  } catch (const json::exception& error) {
    // The library's own text follows its bracketed code.
    const std::string_view what = error.what();
    throw InputError("this is not JSON: {}", trim(what.substr(what.find(']') + 1)));
  }
}

Graph read(const TextFile& file) {
  const json root = parse(file);
  const Keys keys(root);
  const std::string type = keys.text("model_type");
  if (type.empty()) throw InputError("it has no 'model_type'; give the config.json of a Hugging Face model");
  const std::optional<std::size_t> known = find_name(type, kModelTypes);
  if (!known) {
    throw InputError(
        "the model_type '{}' is not one that ledge reads ({}); export the model to ONNX, or write it as YAML", type,
        join(kModelTypes));
  }
  Architecture model;
  model.type = model.block_weights = read_type(keys);
  kReaders[*known](keys, model);

  std::vector<std::string> warnings;
  if (const json* const scheme = keys.find("quantization_config")) {
    const std::optional<DataType> quantized = quantized_type(Keys(*scheme));
    model.block_weights = quantized.value_or(model.type);
    warnings.push_back(fmt::format(
        "{}: quantization_config {}", file.name(),
        quantized ? fmt::format("makes the blocks' weights {}; their scales are not counted", to_string(*quantized))
                  : fmt::format("names no width of 4 or 8 bits, so weights stay {}; --weights sets another type",
                                to_string(model.type))));
  }
  Graph graph = transformer_graph(model);
  graph.warnings = std::move(warnings);
  return graph;
}

}  // namespace

Graph read_hugging_face(const TextFile& file) {
  try {
    return read(file);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.name(), error.what());
  }
}

}  // namespace ledge
