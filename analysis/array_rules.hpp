#pragma once

#include "program/rule.hpp"

namespace ledge {

/// Whether the rule books cycles in which multipliers have no work for want of a loop to fill them.
constexpr bool is_idling(Rule rule) {
  return rule == Rule::idle_rows || rule == Rule::idle_columns || rule == Rule::idle_cores;
}

/// Whether it books cycles of an array beyond the useful work. One more fold or tile adds to several of these at once.
constexpr bool is_array_overhead(Rule rule) {
  return is_idling(rule) || rule == Rule::fill_and_drain || rule == Rule::issue || rule == Rule::core_sums;
}

}  // namespace ledge
