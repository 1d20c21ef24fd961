// <ledge/systemc.hpp> needs this; it is no public surface.
#pragma once

#include <exception>
#include <ledge/detail/dma_port.hpp>

namespace ledge::machine {

/// Calls `step` at the edges of the clock that it asks for. It is a method, so the kernel needs no stack for it.
class UnitModule final : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(UnitModule);
  UnitModule(const sc_core::sc_module_name& name, const Clock& clock, std::function<Cycles(Cycles)> step)
      : sc_module(name), clock_(clock), step_(std::move(step)) {
    SC_METHOD(run);
    sensitive << due_;
    dont_initialize();
  }

  void wake() { call_at(clock_.cycle_at(std::max(sc_core::sc_time_stamp(), clock_.origin))); }

 private:
  void run() {
    if (sc_core::sc_time_stamp() < clock_.origin) return wake();
    if (const Cycles next = step_(clock_.cycle_at(sc_core::sc_time_stamp())); next != kNever) call_at(next);
  }
  void call_at(Cycles cycle) { due_.notify(clock_.time_of(cycle) - sc_core::sc_time_stamp()); }

  const Clock& clock_;
  std::function<Cycles(Cycles)> step_;
  sc_core::sc_event due_;
};

/// The DMA and the cores, as modules. It runs one inference after another.
class ChipModule final : public sc_core::sc_module {
 public:
  ChipModule(const sc_core::sc_module_name& name, tlm::tlm_initiator_socket<>& socket, std::int64_t cores,
             const sc_core::sc_time& period, BusTraits traits)
      : sc_module(name),
        clock_{period, sc_core::SC_ZERO_TIME},
        port_("port", socket, clock_, traits, [this](const Request* request, Cycles done) {
          if (request != nullptr) chip_->answer(*request, done);
          modules_.front()->wake();
        }) {
    for (std::size_t i = 0; i <= static_cast<std::size_t>(cores); ++i) {
      const std::string unit = i == 0 ? "dma" : "core_" + std::to_string(i - 1);
      modules_.push_back(
          std::make_unique<UnitModule>(unit.c_str(), clock_, [this, i](Cycles now) { return advance(i, now); }));
    }
  }

  std::function<void(Cycles)> on_done;
  /// Gets what a unit throws. Without it the kernel does, which keeps only the message.
  std::function<void(std::exception_ptr)> on_error;

  DmaPort& port() { return port_; }

  /// Cycle 0 is the first edge at or after `delay` from now. `chip` must have been made for `port()`.
  void start(std::unique_ptr<Chip> chip, const sc_core::sc_time& delay) {
    const Clock from_zero{clock_.period, sc_core::SC_ZERO_TIME};
    clock_.origin = from_zero.time_of(from_zero.cycle_at(sc_core::sc_time_stamp() + delay));
    chip_ = std::move(chip);
    units_ = chip_->units();
    for (std::size_t i = 0; i < units_.size(); ++i) {  // NOLINT(modernize-loop-convert): it indexes both.
      units_[i]->wake = [module = modules_[i].get()] { module->wake(); };
      units_[i]->wake();
    }
  }

 private:
  Cycles advance(std::size_t unit, Cycles now) {
    if (unit >= units_.size()) return kNever;
    try {
      const Cycles next = units_[unit]->advance(now);
      if (!chip_->done()) return next;
      units_.clear();
      on_done(now);
    } catch (...) {
      units_.clear();
      if (!on_error) throw;
      on_error(std::current_exception());
    }
    return kNever;
  }

  Clock clock_;
  DmaPort port_;
  std::vector<std::unique_ptr<UnitModule>> modules_;
  std::unique_ptr<Chip> chip_;
  std::vector<Unit*> units_;  ///< Empty between inferences.
};

}  // namespace ledge::machine
