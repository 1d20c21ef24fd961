#include <filesystem>

#include "models/conversion_hints.hpp"
#include "models/language/hugging_face.hpp"
#include "models/model.hpp"
#include "models/onnx/reader.hpp"
#include "models/scalesim/topology.hpp"
#include "models/tflite/open_sides.hpp"
#include "models/tflite/reader.hpp"
#include "models/yaml/reader.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace ledge {
namespace {

/// Runs `read`, and puts the file's name before an error.
template <typename Read>
auto named(const std::string& name, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError("{}: {}", name, error.what());
  }
}

Graph read_graph(const std::string& name, std::string_view bytes, const ModelOptions& options) {
  const std::string extension = to_lower(std::filesystem::path(name).extension().string());
  if (bytes.empty()) throw InputError("{}: the file is empty; copy or export it again", name);
  if (extension == ".onnx") return named(name, [&] { return read_onnx(bytes, options); });
  if (extension == ".yaml" || extension == ".yml") return read_yaml_model(TextFile(name, bytes));
  if (extension == ".json") return read_hugging_face(TextFile(name, bytes));
  if (extension == ".csv" || extension == ".tsv") return read_topology(TextFile(name, bytes), options.topology_form);
  if (const auto conversion = conversion_hint(name, bytes)) throw InputError("{}: {}", name, *conversion);
  if (bytes.starts_with("version https://git-lfs"))
    throw InputError("{}: this is a Git LFS pointer; fetch the model with `git lfs pull`", name);
  if (extension == ".xz" || extension == ".gz" || extension == ".zip")
    throw InputError("{}: the file is packed; unpack it first", name);
  throw InputError(
      "{}: this is not a TFLite file, which has TFL3 at byte 4; give a .tflite, .onnx, .yaml, config.json or SCALE-Sim "
      ".csv model",
      name);
}

/// A layer then has one name in every output, by which a mapping or a flag can call it.
void mend_names(Graph& graph) {
  for (Tensor& tensor : graph.tensors) tensor.name = valid_utf8(tensor.name);
  for (Operator& op : graph.operators) op.name = valid_utf8(op.name);
  for (std::string& warning : graph.warnings) warning = valid_utf8(warning);
  for (Graph& body : graph.bodies) mend_names(body);
}

Graph with_name(Graph graph, const std::string& name) {
  graph.name = name;
  mend_names(graph);
  return graph;
}

Model make_model(Graph graph, const std::string& name, const ModelOptions& options) {
  if (!options.signature.empty()) {
    throw InputError("{}: --signature {}: only a TFLite file has signatures; drop the flag", name, options.signature);
  }
  return named(name, [&] { return Model(with_name(std::move(graph), name), options); });
}

Model tflite_model(const std::string& name, std::string_view bytes, const ModelOptions& options) {
  return named(name, [&] {
    Graph graph = read_tflite(bytes, options.signature);
    for (std::string& warning : graph.warnings) warning = fmt::format("{}: {}", name, warning);
    return with_stand_in_sides(with_name(std::move(graph), name), options);
  });
}

}  // namespace

Model parse_model(const std::string& name, std::string_view bytes, const ModelOptions& options) {
  if (is_tflite(bytes)) return tflite_model(name, bytes, options);
  return make_model(read_graph(name, bytes, options), name, options);
}

Model load_model(const std::string& path_or_example, const ModelOptions& options) {
  const std::filesystem::path path(path_or_example);
  std::error_code unreadable;
  for (const char* const inside : {"saved_model.pb", "config.json"}) {
    if (std::filesystem::exists(path / inside, unreadable)) return load_model((path / inside).string(), options);
  }
  if (!std::filesystem::is_regular_file(path, unreadable) && !path.has_extension() && !path.has_parent_path()) {
    const EmbeddedFile& example =
        example_files()[choose_name("model file or example", path_or_example, names_of(example_files()))];
    const std::string name(example.name);
    return make_model(read_yaml_model(TextFile(name, example.text)), name, options);
  }
  const MappedFile file(path, limits::kModelFileBytes);
  return parse_model(path_or_example, file.bytes(), options);
}

}  // namespace ledge
