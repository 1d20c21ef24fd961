#include "support/yaml.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace ledge {

std::string YamlNode::place() const { return fmt::format("{}:{}", *file, line); }

void YamlNode::fail(std::string_view message) const {
  throw InputError("{}: {}{}{}", place(), key, key.empty() ? "" : ": ", message);
}

std::span<const YamlNode> YamlNode::entries() const {
  if (kind == Kind::scalar || kind == Kind::list) fail("expected 'key: value' entries, with a space after each colon");
  return children;
}

std::span<const YamlNode> YamlNode::items() const {
  if (kind == Kind::scalar || kind == Kind::map) return {this, 1};
  return children;
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto all = entries();
  const auto found = std::ranges::find_if(all, [&](const YamlNode& entry) { return same_name(entry.key, name); });
  return found == all.end() ? nullptr : &*found;
}

const YamlNode& YamlNode::at(std::string_view name) const {
  const YamlNode* const entry = find(name);
  if (entry == nullptr) fail(fmt::format("the key '{}' is missing; add it", name));
  return *entry;
}

void YamlNode::allow_keys(std::span<const std::string_view> names) const {
  for (const YamlNode& entry : entries()) {
    if (find_name(entry.key, names)) continue;
    throw InputError("{}: unknown key '{}'; did you mean '{}'?", entry.place(), entry.key,
                     nearest_name(entry.key, names));
  }
}

const std::string& YamlNode::text() const {
  if (kind != Kind::scalar) fail("expected a single value");
  return scalar;
}

std::int64_t YamlNode::integer(std::int64_t least, std::int64_t most) const {
  return located([&, &value = text()] { return parse_integer(value, least, most); });
}

bool YamlNode::boolean() const {
  return located([&value = text()] { return parse_boolean(value); });
}

double YamlNode::quantity(Unit unit) const {
  return located([&, &value = text()] { return parse_quantity(value, unit); });
}

std::size_t YamlNode::choice(std::span<const std::string_view> names) const {
  return located([&, &value = text()] { return choose_name("value", value, names); });
}

bool parse_boolean(std::string_view text) {
  constexpr std::array<std::string_view, 6> kWords{"true", "false", "yes", "no", "on", "off"};
  return choose_name("value", text, kWords) % 2 == 0;
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = to_integer(text);
  if (!value || *value < least || *value > most) {
    throw InputError("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return *value;
}

}  // namespace ledge
