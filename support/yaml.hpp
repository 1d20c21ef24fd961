#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/units.hpp"

namespace ledge {

/// A node of a user's YAML file. Every accessor throws an InputError with the file and line. Keys match by `same_name`.
struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;  ///< As written, for an entry of a map.
  std::string scalar;
  std::vector<YamlNode> children;
  std::shared_ptr<const std::string> file;
  int line = 0;
  std::string tag;  ///< As in "!Container"; only `parse_foreign_yaml` keeps it.

  /// "file:line".
  std::string place() const;
  [[noreturn]] void fail(std::string_view message) const;
  /// Runs `read`, and adds this node's place to an InputError that it throws.
  template <typename Read>
  auto located(const Read& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  /// The entries of a map; a null has none.
  std::span<const YamlNode> entries() const;
  /// The items of a list; a null has none, and anything else is a list of one.
  std::span<const YamlNode> items() const;
  const YamlNode* find(std::string_view name) const;
  const YamlNode& at(std::string_view name) const;
  /// Refuses any other key, offering the nearest of these.
  void allow_keys(std::span<const std::string_view> names) const;
  void allow_keys(std::initializer_list<std::string_view> names) const { allow_keys({names.begin(), names.size()}); }

  const std::string& text() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  bool boolean() const;
  double quantity(Unit unit) const;
  /// The index of this node's text in `names`.
  std::size_t choice(std::span<const std::string_view> names) const;
};

/// Reads one document that is a map. Refuses a `format_version` past `newest_version`; without one it is version 1.
YamlNode parse_yaml(const TextFile& file, int newest_version);

/// Reads another tool's file, which may be empty. Tags are kept, `<<<` merges as `<<` does, keys may repeat, and the
/// entries of several documents follow one another.
YamlNode parse_foreign_yaml(const TextFile& file);

/// Reads true, false, yes, no, on or off.
bool parse_boolean(std::string_view text);
/// Reads a whole number within the bounds.
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);

/// `text` as a YAML scalar that reads back the same, quoted if need be.
std::string yaml_scalar(std::string_view text);

}  // namespace ledge
