// What a design costs whether or not it works: silicon, and the power that it leaks.
#pragma once

#include <array>

#include "configs/hardware.hpp"

namespace ledge {

struct Silicon {
  double mm2 = 0;
  double leakage_watts = 0;

  Silicon& operator+=(const Silicon& more) {
    mm2 += more.mm2;
    leakage_watts += more.leakage_watts;
    return *this;
  }
};

struct Area {
  Silicon arithmetic;  ///< The arrays' multipliers and adders, and the vector lanes.
  Silicon registers;   ///< In the arrays' cells.
  Silicon fixed;
  std::array<Silicon, kMostMemories> memories{};  ///< In the order of `Hardware::memories`.
  ByOperand<Silicon> channels{};                  ///< Their interfaces on the chip, by `Channel::id`.

  Silicon total() const;
};

Area area_of(const Hardware& hardware);

}  // namespace ledge
