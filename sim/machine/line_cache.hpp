#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "support/checked.hpp"
#include "support/units.hpp"

namespace ledge::machine {

/// The tags of a set-associative cache that evicts at random.
class LineCache {
 public:
  /// A size of 0 holds nothing.
  LineCache(Bytes size_bytes, Bytes line_bytes)
      : sets_(ceil_div(size_bytes / line_bytes, kWays)), lines_(sets_ * kWays, kEmpty) {}

  /// Returns whether it held the line, which it now does.
  bool touch(std::int64_t line) {
    if (sets_ == 0) return false;
    const auto set = lines_.begin() + line % sets_ * kWays;
    if (std::find(set, set + kWays, line) != set + kWays) return true;
    const auto way = std::find(set, set + kWays, kEmpty);
    *(way != set + kWays ? way : set + victims_() % kWays) = line;
    return false;
  }

  void clear() { std::ranges::fill(lines_, kEmpty); }

 private:
  /// An assumption, as hardware files do not say.
  static constexpr std::int64_t kWays = 8;
  static constexpr std::int64_t kEmpty = -1;

  std::int64_t sets_;
  std::vector<std::int64_t> lines_;
  std::minstd_rand victims_;
};

}  // namespace ledge::machine
