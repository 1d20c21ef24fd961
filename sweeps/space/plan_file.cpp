#include "sweeps/space/plan_file.hpp"

#include <algorithm>

#include "analysis/request_sizes.hpp"
#include "configs/settings.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"
#include "sweeps/space/rates.hpp"

namespace ledge {
namespace {

constexpr int kPlanFormatVersion = 1;

using Values = std::vector<std::string>;

Values values_of(const YamlNode& node) {
  Values values;
  for (const YamlNode& item : node.items()) values.push_back(item.text());
  if (values.empty()) node.fail(fmt::format("'{}' needs a value, or a list of them", node.key));
  return values;
}

/// A list as the command line has it: commas between the values, and brackets round a value that is itself a list.
std::string spec_of(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null) return "null";
  std::string spec;
  for (const YamlNode& item : node.items()) {
    if (!spec.empty()) spec += ',';
    if (item.kind == YamlNode::Kind::list) {
      spec += '[' + spec_of(item) + ']';
    } else {
      spec += item.kind == YamlNode::Kind::null ? "null" : item.text();
    }
  }
  return spec;
}

/// Adds KEY=VALUES for each entry, nested or dotted, whose key `given` lacks.
void add_named(const YamlNode& map, const std::string& prefix, const Values& given, bool extents, Values& named) {
  for (const YamlNode& entry : map.entries()) {
    const std::string key = prefix + entry.key;
    if (entry.kind == YamlNode::Kind::map && !extents) {
      add_named(entry, key + '.', given, extents, named);
      continue;
    }
    const std::string spec = spec_of(entry);
    entry.located(
        [&] { return extents ? Axis::of_extents(AxisKind::dim, key, Values{spec}) : Axis::of_setting(key, spec); });
    const auto names_it = [&](std::string_view text) { return same_name(trim(text.substr(0, text.find('='))), key); };
    if (std::ranges::none_of(given, names_it)) named.push_back(fmt::format("{}={}", key, spec));
  }
}

void fill_named(const YamlNode* map, bool extents, Values& given) {
  if (map == nullptr) return;
  Values named;
  add_named(*map, "", given, extents, named);
  given.insert(given.begin(), named.begin(), named.end());
}

/// A name without an extension is a preset or an example.
void fill_paths(const YamlNode* node, const std::filesystem::path& folder, Values& paths) {
  if (node == nullptr || !paths.empty()) return;
  for (const std::string& name : values_of(*node)) {
    paths.push_back(std::filesystem::path(name).has_extension() ? (folder / name).string() : name);
  }
}

void fill_extents(const YamlNode& root, Request& request) {
  const bool sides_given = !request.widths.empty() || !request.heights.empty();
  const bool size_given = !request.sizes.empty();
  const auto fill = [&](const char* key, bool overruled, Values& specs) {
    const YamlNode* const node = root.find(key);
    if (node == nullptr || overruled || !specs.empty()) return;
    specs = values_of(*node);
    if (&specs == &request.sizes && is_width_by_height(specs[0])) return;
    node->located([&] { return Axis::of_extents(AxisKind::width, key, specs); });
  };
  fill("width", size_given, request.widths);
  fill("height", size_given, request.heights);
  fill("size", sides_given, request.sizes);
  fill("batch", false, request.batches);
  fill_named(root.find("dims"), true, request.dims);
}

}  // namespace

SweepRequest with_plan(SweepRequest flags, const TextFile& file) {
  const YamlNode root = parse_yaml(file, kPlanFormatVersion);
  root.allow_keys({"format_version",
                   "description",
                   "models",
                   "configs",
                   "set",
                   "inputs",
                   "width",
                   "height",
                   "size",
                   "batch",
                   "dims",
                   "assume",
                   "assume_quantized",
                   "multiple_subgraphs",
                   "no_fusion",
                   "cut",
                   "engine",
                   "objective",
                   "signature",
                   "trips",
                   "weights",
                   "activations",
                   "kv_cache",
                   "rates",
                   "where",
                   "pareto"});
  Request& request = flags.request;
  const std::filesystem::path folder = std::filesystem::path(file.name()).parent_path();
  const bool own_models = request.models.empty();
  fill_paths(root.find("models"), folder, request.models);
  fill_paths(root.find("configs"), folder, request.configs);
  if (request.models.empty()) root.fail("the sweep has no model; add `models:`, or name one on the command line");
  // The file's rates are those of the file's models.
  if (const YamlNode* const node = root.find("rates");
      node != nullptr && flags.rates.empty() && (own_models || root.find("models") == nullptr)) {
    const Values rates = values_of(*node);
    flags.rates = join(std::vector<std::string_view>(rates.begin(), rates.end()));
    node->located([&] { return parse_rates(flags.rates, request.models.size()); });
  }
  request.settings = request.all_settings();
  request.clock.clear();
  fill_named(root.find("set"), false, request.settings);
  fill_extents(root, request);

  for (const auto& [key, values] : {std::pair{"inputs", &request.inputs},
                                    {"assume", &request.reading.readings},
                                    {"cut", &request.cut},
                                    {"where", &flags.where},
                                    {"pareto", &flags.pareto}}) {
    if (const YamlNode* const node = root.find(key); node != nullptr && values->empty()) *values = values_of(*node);
  }
  for (const auto& [key, value] : {std::pair{"signature", &request.reading.signature}, {"trips", &request.trips}}) {
    if (const YamlNode* const node = root.find(key); node != nullptr && value->empty()) *value = node->text();
  }
  for (const auto& [key, flag] : {std::pair{"assume_quantized", &request.assume_quantized},
                                  {"multiple_subgraphs", &request.multiple_subgraphs},
                                  {"no_fusion", &request.no_fusion}}) {
    if (const YamlNode* const node = root.find(key)) *flag |= node->boolean();
  }
  for (const auto& [key, word] : {std::pair{"engine", &Request::engine},
                                  {"objective", &Request::objective},
                                  {"weights", &Request::weights},
                                  {"activations", &Request::activations},
                                  {"kv_cache", &Request::kv_cache}}) {
    const YamlNode* const node = root.find(key);
    if (node == nullptr || request.*word != Request{}.*word) continue;
    Request alone;
    alone.*word = request.*word = node->text();
    node->located([&] { return alone.run_options(); });
  }
  return flags;
}

}  // namespace ledge
