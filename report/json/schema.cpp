#include "configs/fields.hpp"
#include "report/catalogue.hpp"
#include "report/json/document.hpp"
#include "support/embedded.hpp"

namespace ledge {

/// The schemas that are written out in schemas/. The hardware's is made from its fields.
std::span<const EmbeddedFile> schema_files();

namespace {

Json closed_object() { return {{"type", "object"}, {"additionalProperties", false}}; }

Json field_schema(const Field& field) {
  const Json quantity = {{"type", Json::array({"string", "number"})}};
  const Json choice = {{"enum", std::vector(field.choices.begin(), field.choices.end())}};
  Json schema = {{"description", field.meaning}};
  switch (field.kind) {
    case FieldKind::text: schema["type"] = "string"; break;
    case FieldKind::flag: schema["type"] = "boolean"; break;
    case FieldKind::count:
      if (field.choices.empty()) {
        schema["type"] = "integer";
      } else {
        schema["anyOf"] = Json::array({{{"type", "integer"}}, {{"enum", field.choices}}});
      }
      break;
    case FieldKind::quantity: schema.update(quantity); break;
    case FieldKind::choice: schema.update(choice); break;
    case FieldKind::quantities:
    case FieldKind::choices:
      schema["type"] = "array";
      schema["items"] = field.kind == FieldKind::choices ? choice : quantity;
  }
  return schema;
}

Json object_schema(const std::vector<Field>& fields) {
  Json root = closed_object();
  for (const Field& field : fields) {
    Json* node = &root;
    for (const std::string_view level : split(field.key, ".")) {
      if (node->is_null()) *node = closed_object();
      node = &(*node)["properties"][std::string(level)];
    }
    *node = field_schema(field);
  }
  return root;
}

Json hardware_schema() {
  Hardware hardware;
  Memory memory;
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "ledge hardware"}};
  schema.update(object_schema(hardware_fields(hardware)));

  Json memory_schema = object_schema(memory_fields(memory));
  memory_schema["type"] = Json::array({"object", "null"});
  OffChipMemory off_chip;
  Json off_chip_schema = object_schema(off_chip_fields(off_chip));
  off_chip_schema["type"] = memory_schema["type"];
  Json rule_schema = object_schema(operator_fields(hardware.operators[0]));
  rule_schema["type"] = Json::array({"object", "boolean"});
  schema["definitions"]["operator"] = rule_schema;

  Json& keys = schema["properties"];
  keys["format_version"] = {{"const", kHardwareFormatVersion}};
  keys["extends"] = {{"description", "A preset, or the path of a file, to start from."}, {"type", "string"}};
  keys["memories"] = {{"description", "By name; null drops an inherited one."},
                      {"additionalProperties", memory_schema}};
  keys["off_chip"] = {{"description", "Memories with a channel of their own, by name; null drops an inherited one."},
                      {"additionalProperties", off_chip_schema}};
  for (const std::string_view kind : op_kind_names()) {
    keys["operators"]["properties"][std::string(kind)]["$ref"] = "#/definitions/operator";
  }
  return schema;
}

}  // namespace

std::string schema_json(std::string_view format) {
  std::vector<std::string_view> names = names_of(schema_files());
  names.emplace_back("hardware");
  const std::size_t index = choose_name("format", format, names);
  return index < schema_files().size() ? std::string(schema_files()[index].text) : to_text(hardware_schema());
}

}  // namespace ledge
