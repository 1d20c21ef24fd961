#include "configs/idle_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "configs/effects.hpp"
#include "configs/fields.hpp"

namespace ledge {
namespace {

/// The keys of one table: as they are, by default, and in the preset, if it has this table.
struct Section {
  std::string prefix;
  KeyScope scope;
  std::vector<Field> fields;
  std::vector<Field> defaults;
  KeyScope preset_scope;
  std::vector<Field> preset_fields;
};

void find_idle(const Section& section, std::vector<IdleKey>& idle) {
  for (std::size_t i = 0; i < section.fields.size(); ++i) {
    const Field& field = section.fields[i];
    const Effect effect = field.effect(section.scope);
    if (effect.reach == Reach::full) continue;
    const std::string value = field.get();
    const bool in_preset = !section.preset_fields.empty();
    const bool inherited = in_preset && value == section.preset_fields[i].get();
    const bool idle_in_preset = in_preset && field.effect(section.preset_scope).reach != Reach::full;
    if (idle_in_preset ? inherited : value == section.defaults[i].get()) continue;
    idle.push_back({section.prefix + std::string(field.key), effect, inherited});
  }
}

void add_once(std::string item, std::vector<std::string>& items) {
  if (std::ranges::count(items, item) == 0) items.push_back(std::move(item));
}

/// What an inherited key shares with its like: "file.*", or "memories.*.alignment".
std::string family_of(const std::string& key) {
  const std::size_t first = key.find('.');
  const std::size_t last = key.rfind('.');
  return first == std::string::npos ? key : key.substr(0, first) + ".*" + (last == first ? "" : key.substr(last));
}

std::string clause(std::span<const IdleKey> keys) {
  std::vector<std::string> names;
  for (const IdleKey& idle : keys) {
    const auto alike = [&](const IdleKey& other) { return family_of(other.key) == family_of(idle.key); };
    add_once(idle.inherited && std::ranges::count_if(keys, alike) > 1 ? family_of(idle.key) : idle.key, names);
  }
  const Effect& effect = keys.front().effect;
  return fmt::format("{} {} {} ({})", join(std::vector<std::string_view>(names.begin(), names.end())),
                     keys.size() == 1 ? "has" : "have", effect.reach == Reach::none ? "no effect" : "a partial effect",
                     effect.why);
}

}  // namespace

std::vector<IdleKey> idle_keys(const Hardware& hardware) {
  // A field is bound to a variable that it may change, so the tables are made over copies.
  Hardware own = hardware;
  Hardware plain;
  Hardware preset = hardware.preset ? *hardware.preset : plain;
  const std::vector<Field> no_fields;
  std::vector<IdleKey> idle;
  find_idle({"",
             {own},
             hardware_fields(own),
             hardware_fields(plain),
             {preset},
             hardware.preset ? hardware_fields(preset) : no_fields},
            idle);
  for (Memory& memory : own.memories) {
    Memory plain_memory;
    const auto found = std::ranges::find(preset.memories, memory.name, &Memory::name);
    Memory* const theirs = found == preset.memories.end() ? nullptr : &*found;
    find_idle({"memories." + memory.name + '.',
               {own, &memory},
               memory_fields(memory),
               memory_fields(plain_memory),
               {preset, theirs},
               theirs != nullptr ? memory_fields(*theirs) : no_fields},
              idle);
  }
  for (OffChipMemory& memory : own.off_chip) {
    OffChipMemory plain_memory;
    const auto found = std::ranges::find(preset.off_chip, memory.name, &OffChipMemory::name);
    OffChipMemory* const theirs = found == preset.off_chip.end() ? nullptr : &*found;
    find_idle({"off_chip." + memory.name + '.',
               {.hardware = own, .off_chip = &memory},
               off_chip_fields(memory),
               off_chip_fields(plain_memory),
               {.hardware = preset, .off_chip = theirs},
               theirs != nullptr ? off_chip_fields(*theirs) : no_fields},
              idle);
  }
  for (std::size_t kind = 0; kind < own.operators.size(); ++kind) {
    OperatorRule& rule = own.operators[kind];
    OperatorRule& theirs = preset.operators[kind];
    OperatorRule unlimited{.supported = rule.supported};
    if (rule == unlimited) continue;
    find_idle({fmt::format("operators.{}.", op_kind_names()[kind]),
               {own, nullptr, &rule},
               operator_fields(rule),
               operator_fields(unlimited),
               {preset, nullptr, &theirs},
               operator_fields(theirs)},
              idle);
  }
  return idle;
}

std::vector<std::string> hardware_warnings(std::span<const Hardware> variants) {
  std::vector<std::string> warnings;
  std::vector<std::vector<IdleKey>> groups;
  for (const Hardware& hardware : variants) {
    for (const std::string& warning : hardware.file_warnings) add_once(warning, warnings);
    for (IdleKey& idle : idle_keys(hardware)) {
      auto group = std::ranges::find_if(groups, [&](const std::vector<IdleKey>& keys) {
        return keys.front().effect.why == idle.effect.why && keys.front().inherited == idle.inherited;
      });
      if (group == groups.end()) group = groups.emplace(group);
      if (std::ranges::count(*group, idle.key, &IdleKey::key) == 0) group->push_back(std::move(idle));
    }
  }
  std::string inherited;
  for (const std::vector<IdleKey>& keys : groups) {
    if (keys.front().inherited) {
      inherited += (inherited.empty() ? "" : "; ") + clause(keys);
    } else {
      warnings.push_back(fmt::format("{}: {}", variants.front().name, clause(keys)));
    }
  }
  if (!inherited.empty()) warnings.push_back(fmt::format("{}: the preset's {}", variants.front().name, inherited));
  return warnings;
}

std::vector<std::string> Hardware::warnings() const { return hardware_warnings({this, 1}); }

std::vector<std::string> flag_warnings(const Hardware& hardware, bool objective, bool multiple_subgraphs,
                                       bool no_fusion) {
  std::vector<std::string> warnings;
  const auto add = [&](const IdleKey& flag) {
    warnings.push_back(fmt::format("{}: {}", hardware.name, clause({&flag, 1})));
  };
  if (const Effect search = effect::under_search({hardware}); search.reach == Reach::none) {
    if (objective) add({"--objective", search});
    if (no_fusion) add({"--no-fusion", search});
  }
  if (multiple_subgraphs && !hardware.partition.one_subgraph) {
    add({"--multiple-subgraphs", {Reach::none, "without partition.one_subgraph, every region is mapped anyway"}});
  }
  return warnings;
}

}  // namespace ledge
