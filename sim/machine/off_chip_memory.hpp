#pragma once

#include <ledge/detail/machine.hpp>
#include <memory>

#include "program/commands/stream.hpp"
#include "sim/machine/line_cache.hpp"

namespace ledge::machine {

/// Off-chip memory as the hardware file describes it: a latency for each channel, and the system's caches behind the
/// link. It has no banks, rows or refresh.
class OffChipModel final : public Bus {
 public:
  /// `bytes` are its contents, for a run with data.
  OffChipModel(const Program& program, const Hardware& hardware, std::span<std::byte> bytes = {});

  BusTraits traits() const override;
  std::optional<Answer> send(const Request& request, Cycles at) override;

 private:
  /// The cycles that the lines which miss add.
  double touch(Bytes address, Bytes bytes, bool store);
  void warm_up(StepId step);

  const Program& program_;
  const Hardware& hardware_;
  std::span<std::byte> bytes_;
  ByOperand<Cycles> latencies_{};
  ByOperand<bool> cached_{};  ///< By channel.
  Cycles link_latency_;
  LineCache inner_;
  LineCache outer_;
  double fill_cycles_ = 0;  ///< Less than one, that the next request pays.
  // Where the caches are warm, a second stream goes through each layer before the chip does.
  std::unique_ptr<CommandStream> rehearsal_;
  Command rehearsed_;
  bool rehearsing_ = false;
};

}  // namespace ledge::machine
