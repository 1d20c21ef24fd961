#include "models/yaml/reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "models/yaml/layers.hpp"
#include "models/yaml/values.hpp"
#include "support/parsed_yaml.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr int kFormatVersion = 1;

YamlSettings read_settings(const YamlNode& root) {
  root.allow_keys({"format_version", "description", "type", "weights_type", "cache_type", "sparsity", "dims", "input",
                   "inputs", "layers", "outputs"});
  const auto type_of = [&](std::string_view key) {
    return root.find(key) == nullptr ? std::nullopt : std::optional(read_type(root.at(key)));
  };
  return {Dimensions(root.find("dims")), type_of("weights_type"), type_of("cache_type"), read_sparsity(root)};
}

class YamlModelReader {
 public:
  explicit YamlModelReader(YamlSettings settings) : settings_(std::move(settings)) {}

  Graph read(const YamlNode& root) {
    Tensor input{.name = "input", .scales = 1};
    if (const YamlNode* const type = root.find("type")) set_type(input, *type);
    if (const YamlNode* const several = root.find("inputs")) {
      if (root.find("input") != nullptr || several->entries().empty())
        several->fail("give either input, or inputs with a name for each");
      for (const YamlNode& entry : several->entries()) {
        input.name = entry.key;
        add_input(input, entry);
      }
    } else {
      add_input(input, root.at("input"));
    }
    read_layers(root.at("layers"));

    Graph& graph = builder_.graph();
    if (const YamlNode* const outputs = root.find("outputs")) {
      for (const YamlNode& output : outputs->items()) graph.outputs.push_back(find_tensor(output));
    }
    if (graph.outputs.empty()) graph.outputs = {results_.back()};
    return std::move(graph);
  }

 private:
  void add_input(Tensor input, const YamlNode& shape) {
    NamedShape named = settings_.dims.read(shape);
    input.shape = checked_shape(shape, named.extents);
    input.axis_names = std::move(named.names);
    latest_[to_lower(input.name)] = results_.emplace_back(builder_.add_input(input));
  }

  /// A name means the latest layer to have it, so that a repeated block can refer to its own.
  TensorId find_tensor(const YamlNode& node) const {
    if (const auto found = latest_.find(to_lower(node.text())); found != latest_.end()) return found->second;
    if (node.text().starts_with('-')) return results_[results_.size() + node.integer(-std::ssize(results_), -1)];
    std::vector<std::string_view> names;
    for (const auto& [name, id] : latest_) names.push_back(name);
    std::ranges::sort(names);  // So that a tie goes the same way with every standard library.
    node.fail(fmt::format("no earlier layer is called '{}'; did you mean '{}'?", node.text(),
                          nearest_name(node.text(), names)));
  }

  void read_layers(const YamlNode& list) {
    if (list.items().empty()) list.fail("list at least one layer");
    for (const YamlNode& node : list.items()) {
      const YamlNode* const repeat = node.find("repeat");
      if (repeat == nullptr) {
        add_layer(node);
        continue;
      }
      node.allow_keys({"repeat", "layers"});
      for (std::int64_t left = repeat->integer(1, limits::kOperators); left > 0; --left) read_layers(node.at("layers"));
    }
  }

  void add_layer(const YamlNode& node) {
    constexpr std::size_t kLongestName = 256;
    const YamlNode* const given = node.find("name");
    const std::string stem = given != nullptr ? given->text() : to_lower(node.at("op").text());
    if (stem.size() > kLongestName) node.fail(fmt::format("keep a name to {} characters", kLongestName));
    const int use = ++uses_[to_lower(stem)];
    YamlLayer layer{node, settings_, builder_, [&](const YamlNode& name) { return find_tensor(name); }};
    layer.op.name = given != nullptr && use == 1 ? stem : fmt::format("{}_{}", stem, use);
    if (const YamlNode* const from = node.find("from")) {
      for (const YamlNode& source : from->items()) layer.op.inputs.push_back(find_tensor(source));
    }
    if (layer.op.inputs.empty()) layer.op.inputs = {results_.back()};
    operands_ += std::ssize(layer.op.inputs);
    const Tensor& first = builder_.tensor(layer.op.inputs[0]);
    layer.outputs = {{.name = layer.op.name, .type = first.type, .scales = first.scales}};
    try {
      check_counts(builder_.graph().operators.size() + 1, operands_);
      read_layer(layer);
      results_.push_back(builder_.add_operator(layer.op, std::move(layer.outputs)));
    } catch (const InputError& error) {
      if (std::string_view(error.what()).starts_with(*node.file + ':')) throw;
      node.fail(fmt::format("layer '{}': {}", layer.op.name, error.what()));
    }
    for (const TensorId output : builder_.graph().operators.back().outputs)
      latest_[to_lower(builder_.tensor(output).name)] = output;
    if (given != nullptr) latest_[to_lower(stem)] = results_.back();
  }

  const YamlSettings settings_;
  GraphBuilder builder_;
  std::vector<TensorId> results_;  ///< The inputs, then each layer's first output.
  std::unordered_map<std::string, TensorId> latest_;
  std::unordered_map<std::string, int> uses_;
  std::int64_t operands_ = 0;
};

}  // namespace

Graph read_yaml_model(const TextFile& file) {
  const YamlNode root = unpack_or_parse_yaml(file, kFormatVersion, packed_examples());
  return YamlModelReader(read_settings(root)).read(root);
}

}  // namespace ledge
