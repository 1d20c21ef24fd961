// <ledge/systemc.hpp> needs this; it is no public surface.
#pragma once

#include <ledge/detail/machine.hpp>
#include <systemc>

namespace ledge::machine {

/// Counts cycles from one edge of a clock.
struct Clock {
  sc_core::sc_time period;
  sc_core::sc_time origin;

  /// That of the first edge at or after `time`.
  Cycles cycle_at(const sc_core::sc_time& time) const {
    return static_cast<Cycles>((time.value() + period.value() - 1 - origin.value()) / period.value());
  }
  sc_core::sc_time time_of(Cycles cycle) const {
    return sc_core::sc_time::from_value(origin.value() + static_cast<sc_dt::uint64>(cycle) * period.value());
  }
};

}  // namespace ledge::machine
