#include "configs/load.hpp"

#include <algorithm>
#include <vector>

#include "configs/fields.hpp"
#include "configs/scalesim.hpp"
#include "support/parsed_yaml.hpp"

namespace ledge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestExtendsChain = 16;

/// The names of the files that extend the one being read, the user's own first.
using Chain = std::vector<std::string>;

void flatten(const YamlNode& node, const std::string& key, std::vector<Setting>& settings) {
  if (node.kind == YamlNode::Kind::map) {
    for (const YamlNode& entry : node.entries()) flatten(entry, key + '.' + entry.key, settings);
    return;
  }
  Setting& setting = settings.emplace_back(Setting{.key = key, .place = node.place()});
  if (node.kind == YamlNode::Kind::null) return;
  std::vector<std::string_view> items;
  for (const YamlNode& item : node.items()) items.push_back(item.text());
  setting.value = join(items);
}

Hardware read_named(const std::string& name, const fs::path& folder, const Chain& chain);

/// `ledge config show` prints a preset without `extends`, so such a copy is known by the description that it keeps.
std::shared_ptr<const Hardware> preset_described_as(const std::string& description) {
  for (const EmbeddedFile& preset : preset_files()) {
    if (preset.text.find("\ndescription: " + description + '\n') == std::string_view::npos) continue;
    return read_named(std::string(preset.name), {}, {}).preset;
  }
  return nullptr;
}

/// The preset that shares the most values with `hardware`.
std::shared_ptr<const Hardware> nearest_preset(Hardware hardware) {
  const std::vector<Field> fields = hardware_fields(hardware);
  std::shared_ptr<const Hardware> nearest;
  int most_shared = -1;
  for (const EmbeddedFile& file : preset_files()) {
    Hardware preset = read_named(std::string(file.name), {}, {});
    const std::vector<Field> theirs = hardware_fields(preset);
    int shared = 0;
    for (std::size_t i = 0; i < fields.size(); ++i) shared += fields[i].get() == theirs[i].get() ? 1 : 0;
    if (shared <= most_shared) continue;
    most_shared = shared;
    nearest = preset.preset;
  }
  return nearest;
}

/// The preset of which a file without `extends` is a printed copy, if it is one.
std::shared_ptr<const Hardware> preset_copied_by(Hardware& hardware, std::size_t keys_given) {
  if (auto described = preset_described_as(hardware.description)) return described;
  // Nobody types half of all the keys, but a copy that has lost its description still has them.
  return 2 * keys_given > hardware_fields(hardware).size() ? nearest_preset(hardware) : nullptr;
}

/// A copy that is older than a key does not give it, and has not changed it by leaving it at its default.
std::shared_ptr<const Hardware> as_copied(Hardware preset, Hardware& copy, std::span<const Setting> given) {
  const std::vector<Field> theirs = hardware_fields(preset);
  const std::vector<Field> own = hardware_fields(copy);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto sets = [&](const Setting& setting) { return same_name(setting.key, own[i].key); };
    if (own[i].get() != theirs[i].get() && std::ranges::none_of(given, sets)) theirs[i].set(own[i].get());
  }
  return std::make_shared<const Hardware>(std::move(preset));
}

Hardware read_parent(const YamlNode& extends, const std::string& child, Chain chain) {
  const auto is_child = [&](const std::string& earlier) {
    std::error_code absent;
    return fs::equivalent(earlier, child, absent);
  };
  if (std::ranges::any_of(chain, is_child)) extends.fail("the files extend one another in a circle; break it");
  if (chain.size() == kLongestExtendsChain) {
    extends.fail(fmt::format("more than {} files extend one another, the limit; merge some", kLongestExtendsChain));
  }
  chain.push_back(child);
  const auto read = [&] { return read_named(extends.text(), fs::path(child).parent_path(), chain); };
  return chain.size() == 1 ? extends.located(read) : read();
}

enum class Author : std::uint8_t { ledge, user };

Hardware read_yaml(const TextFile& file, const Chain& chain, Author author) {
  const YamlNode root = unpack_or_parse_yaml(file, kHardwareFormatVersion, packed_presets());
  Hardware hardware;
  if (const YamlNode* const parent = root.find("extends")) {
    hardware = read_parent(*parent, file.name(), chain);
    hardware.description.clear();
  }
  std::vector<Setting> settings;
  for (const YamlNode& entry : root.entries()) {
    if (!same_name(entry.key, "extends") && !same_name(entry.key, "format_version"))
      flatten(entry, entry.key, settings);
  }
  apply_settings(settings, hardware);
  hardware.name = file.name();
  if (author == Author::ledge || hardware.preset) return hardware;
  if (const auto preset = preset_copied_by(hardware, settings.size()))
    hardware.preset = as_copied(*preset, hardware, settings);
  return hardware;
}

Hardware read_named(const std::string& name, const fs::path& folder, const Chain& chain) {
  const std::vector<std::string_view> presets = names_of(preset_files());
  if (const auto index = find_name(name, presets)) {
    Hardware hardware = read_yaml({std::string(presets[*index]), preset_files()[*index].text}, chain, Author::ledge);
    hardware.preset = std::make_shared<const Hardware>(hardware);
    return hardware;
  }
  const fs::path path = folder / name;
  std::error_code ignored;
  if (!path.has_extension() && !fs::exists(path, ignored)) {
    throw InputError("'{}' is neither a preset nor a file; did you mean '{}'? `ledge list` shows the presets", name,
                     nearest_name(name, presets));
  }
  if (same_name(path.extension().string(), ".cfg")) return read_scalesim_config(TextFile::read(path));
  return read_yaml(TextFile::read(path), chain, Author::user);
}

Hardware finish(Hardware hardware, std::span<const Setting> settings) {
  apply_settings(settings, hardware);
  check_hardware(hardware);
  return hardware;
}

}  // namespace

Hardware load_hardware(const std::string& preset_or_path, std::span<const Setting> settings) {
  return finish(read_named(preset_or_path, {}, {}), settings);
}

Hardware parse_hardware(const TextFile& file, std::span<const Setting> settings) {
  return finish(read_yaml(file, {}, Author::user), settings);
}

}  // namespace ledge
