#pragma once

#include <cmath>

#include "compiler/compiler.hpp"

namespace ledge {

/// What a search minimises. Scores of layers add up.
struct Score {
  double objective = 0;
  double tie_break = 0;

  Score operator+(const Score& other) const { return {objective + other.objective, tie_break + other.tie_break}; }
  Score operator*(double times) const { return {objective * times, tie_break * times}; }
  auto operator<=>(const Score&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// Scores whose objectives lie within this share of the best count as equal, and the tie-break decides among them.
inline double tolerance_of(Objective objective) { return objective == Objective::latency ? 0.01 : 0; }

inline bool needs_energy(Objective objective) {
  return objective == Objective::energy || objective == Objective::energy_delay;
}

inline Score make_score(Objective objective, double cycles, double link_bytes, double energy_pj) {
  switch (objective) {
    case Objective::latency: return {cycles, link_bytes};
    case Objective::energy: return {energy_pj, cycles};
    // The root of the product ranks a layer's tilings the same, and grows in step with the layer, so it can be summed.
    case Objective::energy_delay: return {std::sqrt(energy_pj * cycles), cycles};
    case Objective::traffic: return {link_bytes, cycles};
  }
  return {};
}

}  // namespace ledge
