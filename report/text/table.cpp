#include "report/text/table.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ledge {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

}  // namespace

void Table::add(std::vector<std::string> cells) {
  cells.resize(alignment_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::render() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += "  " + (alignment_[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string short_name(std::string_view name, std::size_t width) {
  constexpr std::string_view kEllipsis = "...";
  if (name.size() <= width) return printable(name);
  name.remove_prefix(name.size() - (width - kEllipsis.size()));
  while (!name.empty() && !starts_character(name.front())) name.remove_prefix(1);
  return std::string(kEllipsis) + printable(name);
}

std::string paragraph(std::string_view text, std::string_view lead) {
  constexpr std::size_t kColumns = 100;
  const std::string safe = printable(text);
  std::string result(lead);
  std::size_t column = 0;
  for (const std::string_view word : split(safe, " ")) {
    // The sides of a comparison open with their names in brackets, and are easier to compare one below the other.
    const bool opens_side = word.starts_with('[') && result.ends_with('.');
    if (column > 0 && (opens_side || lead.size() + column + width_of(word) >= kColumns)) {
      result.append("\n").append(lead.size(), ' ');
      column = 0;
    } else if (column > 0) {
      result += ' ';
      ++column;
    }
    result += word;
    column += width_of(word);
  }
  return result + '\n';
}

}  // namespace ledge
