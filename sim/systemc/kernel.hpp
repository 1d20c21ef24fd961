#pragma once

#include <memory>
#include <mutex>
#include <systemc>

#include "support/checked.hpp"
#include "support/units.hpp"

namespace ledge::systemc {

/// A fresh SystemC kernel, for as long as this lives. Declare it before the modules.
///
/// The kernel is global, so threads take turns, and a kernel that the calling program has is set aside meanwhile.
class Kernel {
 public:
  Kernel();
  ~Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

 private:
  std::scoped_lock<std::mutex> lock_;
  sc_core::sc_simcontext* outer_;
  int outer_verbosity_;
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

// One tick of the kernel is one cycle.
inline sc_core::sc_time to_time(Cycles cycles) { return sc_core::sc_time::from_value(cycles); }
inline Cycles to_cycles(const sc_core::sc_time& time) { return static_cast<Cycles>(time.value()); }
inline Cycles now() { return to_cycles(sc_core::sc_time_stamp()); }

}  // namespace ledge::systemc
