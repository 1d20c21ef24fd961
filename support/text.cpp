#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "support/error.hpp"
#include "support/unicode.hpp"

namespace ledge {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char canonical(char c) { return c == '-' || c == ' ' ? '_' : lower(c); }

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

#ifdef __EMSCRIPTEN__
/// Its standard library has no from_chars for a double, and its strtod knows no other locale than "C".
template <>
std::optional<double> parse_whole(std::string_view text) {
  const std::string number(trim(text));
  if (number.empty() || number.find_first_not_of("0123456789+-.eE") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(number.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}
#endif

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (canonical(c) == canonical(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string to_lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size())) {
    result.append(text.substr(0, at)).append(to);
  }
  return result.append(text);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  // The member of this name calls memchr for each character, which a model's long tensor names make slow.
  for (auto at = text.begin(); (at = std::ranges::find_first_of(text, separators)) != text.end();
       text = {at + 1, text.end()}) {
    fields.push_back(trim({text.begin(), at}));
  }
  fields.push_back(trim(text));
  return fields;
}

std::string join(std::span<const std::string_view> fields, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < fields.size(); ++i) text.append(i == 0 ? "" : separator).append(fields[i]);
  return text;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  if (const auto exact = parse_whole<std::int64_t>(text)) return exact;
  const auto number = to_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 9e15) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::optional<double> to_number(std::string_view text) {
  const auto number = parse_whole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

bool same_name(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, canonical, canonical); }

std::optional<std::size_t> find_name(std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(names, [&](std::string_view other) { return same_name(name, other); });
  return found == names.end() ? std::nullopt : std::optional<std::size_t>{found - names.begin()};
}

std::string_view nearest_name(std::string_view name, std::span<const std::string_view> names) {
  constexpr std::size_t kCompared = 64;  // Keeps the search quick on absurd names.
  const auto distance = [&](std::string_view other) {
    return edit_distance(name.substr(0, kCompared), other.substr(0, kCompared));
  };
  return names.empty() ? std::string_view{} : *std::ranges::min_element(names, {}, distance);
}

std::size_t choose_name(std::string_view what, std::string_view name, std::span<const std::string_view> names) {
  constexpr std::size_t kListed = 6;
  if (const auto index = find_name(trim(name), names)) return *index;
  if (names.size() <= kListed) throw InputError("unknown {} '{}'; use one of: {}", what, name, join(names));
  throw InputError("unknown {} '{}'; did you mean '{}'?", what, name, nearest_name(name, names));
}

std::string printable(std::string_view text) {
  std::string safe = escape_unicode_controls(text);
  std::ranges::replace_if(
      safe, [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }, '?');
  return safe;
}

}  // namespace ledge
