#include "analysis/request.hpp"

#include <algorithm>
#include <array>

#include "analysis/request_sizes.hpp"
#include "configs/idle_keys.hpp"
#include "configs/load.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace ledge {
namespace {

const std::string& only(std::string_view what, const std::vector<std::string>& values) {
  if (values.empty()) throw InputError("name a {}; `ledge list` shows the built-in ones", what);
  if (values.size() != 1) throw InputError("this command takes one {}, not {}", what, values.size());
  return values.front();
}

std::optional<std::int64_t> single_extent(std::string_view flag, const std::vector<std::string>& values) {
  if (values.empty()) return std::nullopt;
  return parse_extent(flag, only(flag, values));
}

/// The Edge TPU's runtime comes in two packages, "std" and "max", which differ in the clock that they set.
std::string_view clock_frequency(std::string_view clock) {
  if (same_name(clock, "std")) return "250 MHz";
  return same_name(clock, "max") ? "500 MHz" : clock;
}

/// Adds the names between the commas of `list`, in which "\," is a comma of a name.
void add_names(std::string_view list, std::vector<std::string>& names) {
  std::size_t start = 0;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] != ',' || (at > 0 && list[at - 1] == '\\'))) continue;
    names.push_back(valid_utf8(replace_all(trim(list.substr(start, at - start)), "\\,", ",")));
    start = at + 1;
  }
}

}  // namespace

std::int64_t parse_extent(std::string_view flag, std::string_view text) {
  const auto extent = to_integer(text);
  if (extent && *extent >= 1 && *extent <= limits::kExtent) return *extent;
  refuse_thousands(flag, text);
  throw InputError("{} {}: give a whole number from 1 to {}{}", flag, text, limits::kExtent,
                   text.find(':') == std::string_view::npos ? "" : "; `ledge sweep` takes a range");
}

std::int64_t parse_dim(std::string_view flag, std::string_view text) {
  return to_integer(text) == 0 ? 0 : parse_extent(flag, text);
}

DataType parse_tensor_type(std::string_view flag, std::string_view name) {
  constexpr std::array kTypes{DataType::int4,    DataType::int8,     DataType::int16,  DataType::float8,
                              DataType::float16, DataType::bfloat16, DataType::float32};
  std::array<std::string_view, kTypes.size()> names;
  std::ranges::transform(kTypes, names.begin(), [](DataType type) { return to_string(type); });
  const std::optional<std::size_t> index = find_name(name, names);
  if (!index) throw InputError("{} {}: give one of {}", flag, name, join(names));
  return kTypes[*index];
}

std::vector<std::string> flag_warnings(const Hardware& hardware, const RunOptions& options) {
  std::vector<std::string> warnings = flag_warnings(hardware, options.compile.objective != Objective::latency,
                                                    options.compile.multiple_subgraphs, !options.compile.fusion);
  const TensorTypes& types = options.compile.types;
  if (hardware.mapping != MappingPolicy::search && (types.weights || types.activations || types.kv_cache)) {
    warnings.push_back(
        fmt::format("{}: --weights, --activations and --kv-cache have no effect (only `mapping: search` follows them)",
                    hardware.name));
  }
  return warnings;
}

Engine parse_engine(std::string_view name) {
  constexpr std::array<std::string_view, 2> kEngines{"analytic", "systemc"};
  return static_cast<Engine>(choose_name("engine", name, kEngines));
}

Objective parse_objective(std::string_view name) {
  constexpr std::array<std::string_view, 4> kObjectives{"latency", "energy", "edp", "traffic"};
  return static_cast<Objective>(choose_name("objective", name, kObjectives));
}

std::vector<std::string> Request::config_names() const {
  if (configs.empty()) return {std::string(kDefaultConfig)};
  std::vector<std::string> names;
  for (const std::string& config : configs) {
    // "gemmini,nvdla" is two presets. Text with a dot or a slash is a path, whose commas belong to it.
    for (const std::string_view name : split(config, config.find_first_of("./\\") == std::string::npos ? "," : ""))
      names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> Request::all_settings() const {
  std::vector<std::string> all = settings;
  if (clock.empty()) return all;
  std::vector<std::string_view> clocks = split(clock, ",");
  for (std::string_view& each : clocks) each = clock_frequency(each);
  all.push_back("clock=" + join(clocks, ","));
  return all;
}

RunOptions Request::run_options() const {
  RunOptions options{.engine = parse_engine(engine)};
  options.compile.objective = parse_objective(objective);
  options.compile.multiple_subgraphs = multiple_subgraphs;
  options.compile.assume_quantized = assume_quantized;
  options.compile.fusion = !no_fusion;
  if (!weights.empty()) options.compile.types.weights = parse_tensor_type("--weights", weights);
  if (!activations.empty()) options.compile.types.activations = parse_tensor_type("--activations", activations);
  if (!kv_cache.empty()) options.compile.types.kv_cache = parse_tensor_type("--kv-cache", kv_cache);
  for (const std::string& names : cut) add_names(names, options.compile.cut);
  return options;
}

ModelOptions Request::model_options() const {
  ModelOptions options = reading;
  if (!trips.empty()) options.trips = parse_extent("--trips", trips);
  return options;
}

Model Request::single_model() const { return loader->model(only("model", models), model_options()); }

std::vector<Model> Request::all_models() const {
  std::vector<Model> loaded;
  loaded.reserve(models.size());
  for (const std::string& name : models) loaded.push_back(loader->model(name, model_options()));
  return loaded;
}

Hardware Request::single_hardware() const { return hardware(only("--config", config_names())); }

Hardware Request::hardware(const std::string& config) const {
  std::vector<Setting> parsed;
  for (const std::string& setting : all_settings()) parsed.push_back(parse_setting(setting));
  Hardware loaded = loader->hardware(config, parsed);
  loader->warn(flag_warnings(loaded, run_options()));
  return loaded;
}

SizeRequest Request::single_size() const {
  const Request sides = with_sides(*this);
  SizeRequest size{.inputs = inputs,
                   .width = single_extent("--width", sides.widths),
                   .height = single_extent("--height", sides.heights),
                   .batch = single_extent("--batch", batches)};
  if (const auto side = single_extent("--size", sides.sizes)) size.width = size.height = side;
  for (const std::string& dim : dims) {
    const std::vector<std::string_view> parts = split(dim, "=");
    if (parts.size() != 2) throw InputError("--dim {}: write NAME=EXTENT, as in sequence=128", dim);
    size.dims.push_back({std::string(parts[0]), parse_dim("--dim", parts[1])});
  }
  return size;
}

}  // namespace ledge
