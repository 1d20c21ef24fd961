#include "analysis/fitted_keys.hpp"

#include <algorithm>

#include "configs/effects.hpp"
#include "configs/fields.hpp"

namespace ledge {
namespace {

/// What no data sheet states. Sizes and counts of parts are known, and are fitted only if asked for.
constexpr auto kTimingKeys = std::to_array<std::string_view>(
    {"array.shortest_command", "array.shortest_command_per_row", "array.command_overhead", "issue.layer",
     "issue.convolution_tile", "issue.product_tile", "dma.load_cycles", "dma.load_cycles_per_column",
     "dma.store_cycles", "system_cache.hit_cycles", "system_cache.miss_cycles", "system_cache.store_miss_cycles",
     "system_cache.outer_miss_cycles", "link.bandwidth", "link.latency"});

struct NumericKey {
  std::string name;
  Field field;
  Effect effect;
};

std::vector<NumericKey> numeric_keys(Hardware& hardware) {
  std::vector<NumericKey> keys;
  const auto add = [&keys](const std::string& prefix, const std::vector<Field>& fields, const KeyScope& scope) {
    for (const Field& field : fields) {
      if (field.kind != FieldKind::count && field.kind != FieldKind::quantity) continue;
      keys.push_back({prefix + std::string(field.key), field, field.effect(scope)});
    }
  };
  add("", hardware_fields(hardware), {hardware});
  for (Memory& memory : hardware.memories)
    add("memories." + memory.name + '.', memory_fields(memory), {hardware, &memory});
  for (OffChipMemory& memory : hardware.off_chip)
    add("off_chip." + memory.name + '.', off_chip_fields(memory), {.hardware = hardware, .off_chip = &memory});
  return keys;
}

NumericKey numeric_key(Hardware& hardware, std::string_view name) {
  const std::vector<NumericKey> keys = numeric_keys(hardware);
  std::vector<std::string_view> names(keys.size());
  std::ranges::transform(keys, names.begin(), [](const NumericKey& key) -> std::string_view { return key.name; });
  if (const auto index = find_name(name, names)) return keys[*index];
  throw InputError("--fit: '{}' is no key that holds a number; did you mean '{}'?", name, nearest_name(name, names));
}

/// Twelve values, evenly spaced in their logarithms, over what real hardware has.
std::vector<double> guesses_in(Unit unit) {
  const double least = unit == Unit::seconds            ? 1e-9
                       : unit == Unit::bytes_per_second ? 1e7
                       : unit == Unit::bytes            ? 16
                                                        : 1.0 / 256;
  std::vector<double> guesses{least};
  while (guesses.size() < 12) guesses.push_back(4 * guesses.back());
  return guesses;
}

FittedKey fitted(const NumericKey& key) {
  const Unit unit = key.field.unit;
  const bool whole = key.field.kind == FieldKind::count || unit == Unit::bytes;
  std::vector<double> guesses = guesses_in(unit);
  if (whole) std::erase_if(guesses, [](double guess) { return guess < 1; });
  return {key.name, unit, {parse_quantity(key.field.get(), unit), whole, guesses}};
}

const LayerTiming* row_that_sets(std::string_view key, std::span<const LayerTiming> timings) {
  const auto sets_it = [key](const Setting& setting) { return same_name(setting.key, key); };
  const auto row = std::ranges::find_if(
      timings, [&](const LayerTiming& timing) { return std::ranges::any_of(timing.settings, sets_it); });
  return row == timings.end() ? nullptr : &*row;
}

}  // namespace

Field numeric_field(Hardware& hardware, std::string_view key) { return numeric_key(hardware, key).field; }

std::vector<FittedKey> keys_to_fit(std::span<const std::string> typed, Hardware hardware,
                                   std::span<const LayerTiming> timings, Loader& loader) {
  std::vector<FittedKey> keys;
  for (const std::string& list : typed) {
    for (const std::string_view name : list_items(list)) {
      const NumericKey key = numeric_key(hardware, name);
      if (const LayerTiming* const row = row_that_sets(key.name, timings)) {
        throw InputError("{}: it sets {}, which --fit would overrule; drop one of the two", row->place, key.name);
      }
      if (key.effect.reach == Reach::none)
        loader.warn(fmt::format("--fit {}: no effect: {}", key.name, key.effect.why));
      if (std::ranges::count(keys, key.name, &FittedKey::name) == 0) keys.push_back(fitted(key));
    }
  }
  for (const std::string_view name : typed.empty() ? kTimingKeys : std::span<const std::string_view>()) {
    const NumericKey key = numeric_key(hardware, name);
    if (key.effect.reach != Reach::none && row_that_sets(name, timings) == nullptr) keys.push_back(fitted(key));
  }
  if (keys.empty()) throw InputError("there is no key to fit; name some, as in --fit link.bandwidth,link.latency");
  return keys;
}

}  // namespace ledge
