#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/yaml.hpp"

namespace ledge::timeloop {

/// What an import leaves out or changes, each with its place.
class Notes {
 public:
  void add(std::string note);
  template <typename... Args>
  void add(const YamlNode& node, fmt::format_string<Args...> format, Args&&... args) {
    add(node.place() + ": " + fmt::format(format, std::forward<Args>(args)...));
  }

  const std::vector<std::string>& all() const { return notes_; }

 private:
  std::vector<std::string> notes_;
};

/// The parts of Timeloop's input, from whichever file has the last word on each. They point into the files' trees.
struct Sections {
  const YamlNode* architecture = nullptr;
  const YamlNode* shape = nullptr;
  std::vector<const YamlNode*> instances;    ///< Maps of the problem's sizes; later ones overrule.
  const YamlNode* mapping = nullptr;         ///< A list of directives.
  std::vector<const YamlNode*> constraints;  ///< Directives.
  std::vector<const YamlNode*> variables;    ///< Maps.
};

/// Throws InputError for a template, or a file that includes another.
YamlNode parse_input(const TextFile& file);

Sections find_sections(std::span<const YamlNode> roots, Notes& notes);

/// The entry of the first of these names that has a value.
const YamlNode* find_any(const YamlNode& map, std::initializer_list<std::string_view> names);

/// Whether a node is absent, null, false, or an empty list or map.
bool is_empty(const YamlNode* node);

}  // namespace ledge::timeloop
