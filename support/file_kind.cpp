#include "support/file_kind.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <initializer_list>
#include <limits>
#include <optional>

#include "support/csv.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view name, Names names) {
  return find_name(name, {names.begin(), names.size()}).has_value();
}

/// A file with a mistake in it is still somebody's work, so keys are also looked for at the start of a line.
FileKind kind_of_yaml(const TextFile& file, bool named_yaml) {
  std::optional<YamlNode> root;
  try {
    root = parse_yaml(file, std::numeric_limits<int>::max());
  } catch (const InputError&) {
    root.reset();
  }
  const std::string lines = '\n' + to_lower(file.text());
  const auto has = [&](Names keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) {
      return root ? root->find(key) != nullptr : lines.find(fmt::format("\n{}:", key)) != std::string::npos;
    });
  };
  if (has({"traceEvents"})) return FileKind::other;
  if (has({"stages"})) return FileKind::mapping;
  if (has({"layers"})) return FileKind::model;
  if (has({"models", "configs", "set", "width", "height", "size", "batch", "dims", "where", "pareto"})) {
    return FileKind::sweep_plan;
  }
  return (named_yaml && root) || has({"extends", "array", "memories"}) ? FileKind::hardware : FileKind::other;
}

FileKind kind_of_table(const TextFile& file) {
  CsvTable table;
  try {
    table = read_csv(file);
  } catch (const InputError&) {
    return FileKind::other;
  }
  for (const CsvRow& row : table.rows) {
    const std::vector<std::string_view> cells(row.cells.begin(), row.cells.end());
    if (find_name("model", cells) && find_name("latency_ms", cells)) return FileKind::measurements;
    // A layer of a SCALE-Sim topology is a name and at least three sizes.
    const auto sizes = std::ranges::count_if(cells, [](std::string_view cell) { return to_integer(cell).has_value(); });
    if (sizes >= 3) return sizes + 2 >= std::ssize(cells) ? FileKind::model : FileKind::other;
  }
  return FileKind::other;
}

}  // namespace

FileKind kind_of_file(const std::filesystem::path& path) {
  constexpr std::int64_t kBytesLookedAt = 256 << 10;
  std::string head(kBytesLookedAt, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), kBytesLookedAt).gcount());
  const auto starts = [&](Names marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return head.starts_with(mark); });
  };
  if (head.empty() || starts({"<!doctype html", "point,", "# ledge shard", "LayerID,", "$"})) return FileKind::other;

  const std::string extension = path.extension().string();
  // ledge writes only text. Whatever else a user hands it is a model, if perhaps a packed or a foreign one.
  if (head.find('\0') != std::string::npos || is_one_of(extension, {".onnx", ".tflite"})) return FileKind::model;
  if (is_one_of(extension, {".cfg"})) return FileKind::scalesim_config;
  if (std::ssize(head) == kBytesLookedAt) head.resize(head.rfind('\n') + 1);
  const TextFile file(path.string(), head);
  if (is_one_of(extension, {".csv", ".tsv"})) return kind_of_table(file);
  const bool named_yaml = is_one_of(extension, {".yaml", ".yml"});
  if (starts({"{"}) && head.find("\"model_type\":") != std::string::npos) return FileKind::model;
  // A JSON result is YAML too, and has keys such as `layers`.
  return starts({"{"}) && !named_yaml ? FileKind::other : kind_of_yaml(file, named_yaml);
}

std::string_view describe(FileKind kind) {
  constexpr std::array<std::string_view, 7> kNames{
      "a file",    "a model",      "a hardware config",      "a SCALE-Sim config",
      "a mapping", "a sweep plan", "a table of measurements"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace ledge
