#include "support/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

struct Suffix {
  Unit unit;
  std::string_view text;
  double factor;
};

constexpr double kKibi = 1024;

// Within a unit, in the order in which printing prefers them.
constexpr auto kSuffixes = std::to_array<Suffix>({
    {Unit::none, "", 1},
    {Unit::none, "%", 0.01},
    {Unit::bytes, "GiB", kKibi* kKibi* kKibi},
    {Unit::bytes, "MiB", kKibi* kKibi},
    {Unit::bytes, "KiB", kKibi},
    {Unit::bytes, "B", 1},
    {Unit::bytes, "", 1},
    {Unit::bytes, "kB", 1e3},
    {Unit::bytes, "MB", 1e6},
    {Unit::bytes, "GB", 1e9},
    {Unit::bytes_per_second, "TB/s", 1e12},
    {Unit::bytes_per_second, "GB/s", 1e9},
    {Unit::bytes_per_second, "MB/s", 1e6},
    {Unit::bytes_per_second, "kB/s", 1e3},
    {Unit::bytes_per_second, "B/s", 1},
    {Unit::bytes_per_second, "GiB/s", kKibi* kKibi* kKibi},
    {Unit::bytes_per_second, "MiB/s", kKibi* kKibi},
    {Unit::bytes_per_second, "KiB/s", kKibi},
    {Unit::bytes_per_second, "Gbit/s", 1e9 / 8},
    {Unit::bytes_per_second, "Mbit/s", 1e6 / 8},
    {Unit::hertz, "GHz", 1e9},
    {Unit::hertz, "MHz", 1e6},
    {Unit::hertz, "kHz", 1e3},
    {Unit::hertz, "Hz", 1},
    {Unit::seconds, "s", 1},
    {Unit::seconds, "ms", 1e-3},
    {Unit::seconds, "us", 1e-6},
    {Unit::seconds, "ns", 1e-9},
    {Unit::picojoules, "mJ", 1e9},
    {Unit::picojoules, "uJ", 1e6},
    {Unit::picojoules, "nJ", 1e3},
    {Unit::picojoules, "pJ", 1},
    {Unit::picojoules, "fJ", 1e-3},
    {Unit::square_millimetres, "mm2", 1},
    {Unit::square_millimetres, "um2", 1e-6},
    {Unit::watts, "W", 1},
    {Unit::watts, "mW", 1e-3},
    {Unit::watts, "uW", 1e-6},
    {Unit::watts, "nW", 1e-9},
});

std::string suffix_list(Unit unit) {
  std::vector<std::string_view> names;
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.unit == unit && !suffix.text.empty()) names.push_back(suffix.text);
  }
  return join(names);
}

}  // namespace

double parse_quantity(std::string_view text, Unit unit) {
  text = trim(text);
  const std::size_t end = std::min(text.find_first_not_of("0123456789.,+-eE_"), text.size());
  // The micro sign and the Greek letter look alike, and keyboards differ in which they give.
  const std::string written =
      replace_all(replace_all(replace_all(trim(text.substr(end)), "\u00B5", "u"), "\u03BC", "u"), "²", "2");
  const auto number = to_number(replace_all(text.substr(0, end), "_", ""));
  if (!number || *number < 0) {
    throw InputError("'{}' does not start with a number of zero or more, written as 1234.5 without commas", text);
  }
  if (*number == 0 && written.empty()) return 0;
  if (written == "Gb/s" || written == "Mb/s") {
    throw InputError("'{}' may be bits or bytes; write {}bit/s or {}B/s", text, written[0], written[0]);
  }
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.unit == unit && same_name(suffix.text, written)) return *number * suffix.factor;
  }
  if (unit == Unit::none) throw InputError("'{}' is not a plain number", text);
  throw InputError("'{}' needs one of these units: {}", text, suffix_list(unit));
}

std::string format_quantity(double value, Unit unit) {
  if (unit == Unit::none || value == 0) return fmt::format("{:.12g}", value);
  const Suffix* chosen = nullptr;
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.unit != unit || (chosen != nullptr && suffix.factor >= chosen->factor)) continue;
    chosen = &suffix;
    if (value >= suffix.factor && (unit != Unit::bytes || std::fmod(value, suffix.factor) == 0)) break;
  }
  return fmt::format("{:.12g} {}", value / chosen->factor, chosen->text);
}

std::string format_bytes(Bytes bytes) {
  auto value = static_cast<double>(bytes);
  if (std::abs(value) < kKibi) return fmt::format("{} B", bytes);
  for (const std::string_view suffix : {"KiB", "MiB", "GiB"}) {
    value /= kKibi;
    if (std::abs(value) < kKibi) return fmt::format("{:.2f} {}", value, suffix);
  }
  return fmt::format("{:.2f} TiB", value / kKibi);
}

std::string format_count(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::ptrdiff_t sign = count < 0 ? 1 : 0;
  for (std::ptrdiff_t at = std::ssize(text) - 3; at > sign; at -= 3) text.insert(at, 1, ',');
  return text;
}

std::string format_time(Nanoseconds time) {
  auto value = static_cast<double>(time);
  if (std::abs(value) < 1000) return fmt::format("{} ns", time);
  std::string_view unit;
  for (const std::string_view suffix : {"us", "ms", "s"}) {
    value /= 1000;
    unit = suffix;
    if (std::abs(value) < 999.5) break;
  }
  const int decimals = (std::abs(value) < 9.995 ? 1 : 0) + (std::abs(value) < 99.95 ? 1 : 0);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace ledge
