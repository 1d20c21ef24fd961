#include "configs/settings.hpp"

#include <algorithm>

#include "configs/fields.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

/// Every key that this hardware takes, including those of its own memories.
std::vector<std::string> valid_keys(Hardware& hardware) {
  std::vector<std::string> keys{"extends", "format_version"};
  for (const Field& field : hardware_fields(hardware)) keys.emplace_back(field.key);
  for (Memory& memory : hardware.memories) {
    for (const Field& field : memory_fields(memory))
      keys.push_back(fmt::format("memories.{}.{}", memory.name, field.key));
  }
  for (OffChipMemory& memory : hardware.off_chip) {
    for (const Field& field : off_chip_fields(memory))
      keys.push_back(fmt::format("off_chip.{}.{}", memory.name, field.key));
  }
  for (const std::string_view kind : op_kind_names()) {
    for (const Field& field : operator_fields(hardware.operators[0])) {
      keys.push_back(fmt::format("operators.{}.{}", kind, field.key));
    }
  }
  return keys;
}

[[noreturn]] void refuse_key(const Setting& setting, Hardware& hardware) {
  const std::vector<std::string> keys = valid_keys(hardware);
  const std::vector<std::string_view> names(keys.begin(), keys.end());
  for (const std::string_view name : names) {
    if (!same_name(name.substr(0, setting.key.size() + 1), setting.key + '.')) continue;
    throw InputError("{}: '{}' is a section; set a key in it, such as '{}'", setting.place, setting.key, name);
  }
  throw InputError("{}: unknown key '{}'; did you mean '{}'?", setting.place, setting.key,
                   nearest_name(setting.key, names));
}

/// Returns whether `fields` has `key`.
bool set_field(const std::vector<Field>& fields, std::string_view key, const Setting& setting) {
  const auto field = std::ranges::find_if(fields, [&](const Field& f) { return same_name(f.key, key); });
  if (field == fields.end()) return false;
  try {
    if (!setting.value) throw InputError("it needs a value");
    field->set(*setting.value);
  } catch (const InputError& error) {
    throw InputError("{}: {}: {}", setting.place, setting.key, error.what());
  }
  return true;
}

/// On chip or off.
template <typename Store>
bool set_memory(std::span<const std::string_view> path, const Setting& setting, std::vector<Store>& memories,
                std::vector<Field> (*fields_of)(Store&)) {
  auto memory = std::ranges::find_if(memories, [&](const Store& m) { return same_name(m.name, path[0]); });
  if (path.size() == 1 && !setting.value && memory != memories.end()) {
    memories.erase(memory);
    return true;
  }
  if (memory == memories.end()) {
    if (memories.size() == kMostMemories)
      throw InputError("{}: more than {} memories, the limit", setting.place, kMostMemories);
    memory = memories.insert(memory, {.name = to_lower(path[0])});
  }
  return path.size() == 2 && set_field(fields_of(*memory), path[1], setting);
}

bool set_operator(std::span<const std::string_view> path, const Setting& setting, Hardware& hardware) {
  const auto kind = find_op_kind(path[0]);
  if (!kind || path.size() > 2) return false;
  OperatorRule& rule = hardware.operators[static_cast<std::size_t>(*kind)];
  return set_field(operator_fields(rule), path.size() == 2 ? path[1] : "supported", setting);
}

/// Sets a key under `memories.NAME`, `off_chip.NAME` or `operators.KIND`. Returns whether it was one.
bool set_named(const Setting& setting, Hardware& hardware) {
  const std::vector<std::string_view> path = split(setting.key, ".");
  if (path.size() < 2) return false;
  const auto rest = std::span(path).subspan(1);
  if (same_name(path[0], "memories")) return set_memory(rest, setting, hardware.memories, memory_fields);
  if (same_name(path[0], "off_chip")) return set_memory(rest, setting, hardware.off_chip, off_chip_fields);
  return same_name(path[0], "operators") && set_operator(rest, setting, hardware);
}

}  // namespace

Setting parse_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw InputError("--set {}: write KEY=VALUE, as in clock=250MHz", text);
  Setting setting{.key = std::string(trim(text.substr(0, equals)))};
  if (const std::string_view value = trim(text.substr(equals + 1)); value != "null") setting.value = value;
  return setting;
}

void apply_settings(std::span<const Setting> settings, Hardware& hardware) {
  const std::vector<Field> fields = hardware_fields(hardware);
  for (const Setting& setting : settings) {
    if (!set_field(fields, setting.key, setting) && !set_named(setting, hardware)) refuse_key(setting, hardware);
  }
}

}  // namespace ledge
