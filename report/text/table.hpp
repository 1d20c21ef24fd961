#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ledge {

/// Columns of text for a terminal.
class Table {
 public:
  /// One letter a column: 'l' for left or 'r' for right alignment.
  explicit Table(std::string_view alignment) : alignment_(alignment) {}

  /// Cells may hold users' text; it is made printable.
  void add(std::vector<std::string> cells);

  /// Every line is indented by two spaces.
  std::string render() const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// The end of a path or of another name that is too long for a column. Layers have report/words/names.hpp.
std::string short_name(std::string_view name, std::size_t width = 44);

/// An empty line, the title and the body; nothing if the body is empty.
inline std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? "" : '\n' + std::string(title) + '\n' + body;
}

/// `text` folded at 100 columns, with `lead` before its first line and as many spaces before the others.
std::string paragraph(std::string_view text, std::string_view lead = "");

inline std::string item(std::string_view text) { return paragraph(text, "  - "); }

inline std::string items(const std::vector<std::string>& list) {
  std::string text;
  for (const std::string& one : list) text += item(one);
  return text;
}

}  // namespace ledge
