#include "web/bridge/descriptions.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "configs/effects.hpp"
#include "configs/fields.hpp"
#include "configs/load.hpp"
#include "configs/off_chip.hpp"
#include "models/input_axes.hpp"
#include "report/json/document.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void add_keys(const std::string& prefix, const std::vector<Field>& fields, const KeyScope& scope, Json& keys) {
  for (const Field& field : fields) {
    if (field.effect(scope).reach == Reach::none || field.kind == FieldKind::text) continue;
    Json& key = keys.emplace_back();
    key["key"] = prefix + std::string(field.key);
    const bool is_list = field.kind == FieldKind::choices || field.kind == FieldKind::quantities;
    key["value"] = is_list ? '[' + field.get() + ']' : field.get();
    key["meaning"] = field.meaning;
    if (field.kind == FieldKind::flag) key["choices"] = Json::array({"true", "false"});
    if (field.kind == FieldKind::choice) key["choices"] = std::vector(field.choices.begin(), field.choices.end());
  }
}

}  // namespace

std::string describe_catalogue() {
  Json json;
  for (const EmbeddedFile& file : preset_files()) {
    json["presets"].push_back(
        {{"name", file.name}, {"description", load_hardware(std::string(file.name)).description}});
  }
  for (const EmbeddedFile& file : example_files()) {
    const std::string_view opening_comment = file.text.substr(0, file.text.find('\n'));
    json["examples"].push_back({{"name", file.name}, {"description", trim(opening_comment, "# \r")}});
  }
  return to_text(json);
}

std::string describe_sizes(const Model& model) {
  const Graph& graph = model.graph();
  const InputShapes shapes = stored_input_shapes(graph);
  Json json{{"dims", Json::object()}};
  std::vector<std::string_view> side_names;
  const auto add_side = [&](const char* side, InputAxis at) {
    json[side] = shapes[at.input][at.axis];
    side_names.push_back(axis_name(graph, at.input, at.axis));
  };
  const auto [width, height] = std::pair(model.width_axis(), model.height_axis());
  // An image goes by its sides. A sequence goes by its own name, if it has one.
  if (width && (height || axis_name(graph, width->input, width->axis).empty())) add_side("width", *width);
  if (height) add_side("height", *height);
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    const Shape& shape = shapes[input];
    if (shape.rank() > 1 && !json.contains("batch")) json["batch"] = shape[0];
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const std::string_view name = axis_name(graph, input, axis);
      if (name.empty() || names_batch(name) || std::ranges::count(side_names, name) > 0) continue;
      json["dims"][std::string(name)] = shape[axis];
    }
  }
  return to_text(json);
}

std::string describe_keys(Hardware hardware) {
  Json keys = Json::array();
  add_keys("", hardware_fields(hardware), {hardware}, keys);
  for (Memory& memory : hardware.memories)
    add_keys("memories." + memory.name + '.', memory_fields(memory), {hardware, &memory}, keys);
  for (OffChipMemory& memory : hardware.off_chip)
    add_keys("off_chip." + memory.name + '.', off_chip_fields(memory), {.hardware = hardware, .off_chip = &memory},
             keys);
  return to_text(keys);
}

}  // namespace ledge
