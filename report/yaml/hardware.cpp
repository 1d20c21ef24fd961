#include <algorithm>

#include "configs/fields.hpp"
#include "report/catalogue.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

/// A value under its full dotted key.
struct Entry {
  std::string key;
  std::string value;
  std::string_view meaning;
};

Entry entry_of(const std::string& prefix, const Field& field, bool explained) {
  const bool is_list = field.kind == FieldKind::choices || field.kind == FieldKind::quantities;
  return {prefix + std::string(field.key), is_list ? '[' + field.get() + ']' : yaml_scalar(field.get()),
          explained ? field.meaning : ""};
}

std::vector<Entry> entries_of(Hardware& hardware) {
  std::vector<Entry> entries;
  for (const Field& field : hardware_fields(hardware)) entries.push_back(entry_of("", field, true));
  for (std::size_t kind = 0; kind < hardware.operators.size(); ++kind) {
    OperatorRule unlimited{.supported = hardware.operators[kind].supported};
    const std::vector<Field> defaults = operator_fields(unlimited);
    const std::vector<Field> fields = operator_fields(hardware.operators[kind]);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].get() == defaults[i].get()) continue;
      entries.push_back(entry_of(fmt::format("operators.{}.", op_kind_names()[kind]), fields[i], true));
    }
  }
  for (Memory& memory : hardware.memories) {
    for (const Field& field : memory_fields(memory)) {
      entries.push_back(entry_of("memories." + memory.name + '.', field, &memory == hardware.memories.data()));
    }
  }
  for (OffChipMemory& memory : hardware.off_chip) {
    for (const Field& field : off_chip_fields(memory)) {
      entries.push_back(entry_of("off_chip." + memory.name + '.', field, &memory == hardware.off_chip.data()));
    }
  }
  return entries;
}

/// Writes the entries whose keys start with `prefix`, each section where its first key stands.
void write_section(const std::vector<Entry>& entries, const std::string& prefix, std::string& text) {
  const std::string indent(2 * std::ranges::count(prefix, '.'), ' ');
  std::vector<std::string> written;
  for (const Entry& entry : entries) {
    if (!entry.key.starts_with(prefix)) continue;
    const std::size_t dot = entry.key.find('.', prefix.size());
    const std::string name = entry.key.substr(prefix.size(), dot - prefix.size());
    if (dot == std::string::npos) {
      const std::string comment = entry.meaning.empty() ? "" : fmt::format("  # {}", entry.meaning);
      text += fmt::format("{}{}: {}{}\n", indent, name, entry.value, comment);
    } else if (std::ranges::count(written, name) == 0) {
      text += fmt::format("{}{}:\n", indent, yaml_scalar(name));
      write_section(entries, prefix + written.emplace_back(name) + '.', text);
    }
  }
}

}  // namespace

std::string hardware_yaml(Hardware hardware) {
  std::string text = fmt::format("format_version: {}\n", kHardwareFormatVersion);
  write_section(entries_of(hardware), "", text);
  return text;
}

}  // namespace ledge
