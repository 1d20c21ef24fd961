#pragma once

#include "sim/estimate.hpp"

namespace ledge {

inline bool is_outbound(TransferKind kind) { return kind == TransferKind::output || kind == TransferKind::spill_write; }

/// Whether the array stands still for it in the middle of a call. The others come before or after the call.
inline bool stalls_array(TransferKind kind) {
  return kind == TransferKind::parameters || kind == TransferKind::spill_read || kind == TransferKind::spill_write;
}

/// Books what an engine finds, so that both engines fill an `Estimate` in the same way.
class Books {
 public:
  /// Empties `estimate`, and books the host's steps and the cost of each call.
  Books(const Program& program, const Hardware& hardware, Estimate& estimate);

  void compute(const Step& step, Cycles cycles, const Accesses& accesses);
  void stall(const Step& step, Rule rule, StallCause cause, Cycles cycles);
  /// For a transfer that comes before or after a call, or only before the first.
  void wait(const Transfer& transfer, double seconds);

 private:
  Nanoseconds duration(Cycles cycles) const;
  void book_time(LayerId layer, Rule rule, Nanoseconds time, Nanoseconds& share);

  const Program& program_;
  Estimate& estimate_;
  double nanoseconds_per_cycle_;
};

}  // namespace ledge
