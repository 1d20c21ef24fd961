#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ledge {

using Bytes = std::int64_t;
using Cycles = std::int64_t;
using Nanoseconds = std::int64_t;

/// What a quantity measures, and the unit in which it is held.
enum class Unit : std::uint8_t { none, bytes, bytes_per_second, hertz, seconds, picojoules, square_millimetres, watts };

/// Reads a non-negative quantity such as "8 MiB", "500MHz" or "12.8 GB/s". Only bytes and zero may go without a unit.
double parse_quantity(std::string_view text, Unit unit);

/// The shortest text that `parse_quantity` reads back to within rounding.
std::string format_quantity(double value, Unit unit);

/// Rounded for people: "465.00 KiB".
std::string format_bytes(Bytes bytes);
/// "1,234,567".
std::string format_count(std::int64_t count);
/// Three significant digits: "2.41 ms".
std::string format_time(Nanoseconds time);

constexpr double to_milliseconds(Nanoseconds time) { return static_cast<double>(time) / 1e6; }

}  // namespace ledge
