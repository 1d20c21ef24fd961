#include "sim/systemc/chip.hpp"

#include "configs/channels.hpp"
#include "sim/systemc/units.hpp"
#include "support/error.hpp"

namespace ledge::systemc {
namespace {

class Chip final : public sc_core::sc_module {
 public:
  Chip(const sc_core::sc_module_name& name, const Hardware& hardware, bool link_per_operand, Sequencer& sequencer)
      : sc_module(name) {
    const Channels channels(hardware, link_per_operand);
    ByOperand<Cycles> latencies{};
    ByOperand<Wire*> wires{};
    for (const Operand operand : kOperands) {
      const Channel& channel = channels[operand];
      const std::size_t i = slot(operand);
      latencies[i] = checked_round(channel.latency_seconds * hardware.clock_hz);
      wires[i] = channel.id == i ? add_wire(channel, latencies[i], hardware.clock_hz) : wires[channel.id];
    }
    const ByOperand<Sram*> srams = add_srams(hardware);
    for (const int channel : {0, 1}) {
      add<DmaChannel>("load", sequencer, Phase::load, channel, srams, wires, latencies);
      add<DmaChannel>("store", sequencer, Phase::store, channel, srams, wires, latencies);
    }
    add<Cores>("tiles", sequencer, srams);
  }

 private:
  template <typename Module, typename... Args>
  Module* add(const char* kind, Args&&... args) {
    auto module = std::make_unique<Module>(sc_core::sc_gen_unique_name(kind), std::forward<Args>(args)...);
    return static_cast<Module*>(modules_.emplace_back(std::move(module)).get());
  }

  Wire* add_wire(const Channel& channel, Cycles latency, double clock_hz) {
    const Wire::Rates rates{channel.load_bytes_per_second / clock_hz, channel.store_bytes_per_second / clock_hz,
                            channel.burst_bytes};
    return add<Wire>("link", *add<Dram>("dram", latency), rates);
  }

  ByOperand<Sram*> add_srams(const Hardware& hardware) {
    ByOperand<Sram*> srams{};
    for (const Memory& memory : hardware.memories) {
      Sram* const sram = add<Sram>("sram", memory, memory.instances * (memory.shared ? 1 : hardware.grid.cores()));
      for (std::size_t i = 0; i < srams.size(); ++i) {
        if (&hardware.outer_memory_for(kOperands[i]) == &memory) srams[i] = sram;
      }
    }
    return srams;
  }

  std::vector<std::unique_ptr<sc_core::sc_module>> modules_;
};

}  // namespace

void run_chip(const Program& program, const Hardware& hardware, const std::function<void(const Ticket&)>& retire) {
  std::int64_t tasks = 0;
  walk_program(program, hardware, [&tasks](const Task& /*task*/) {
    if (++tasks <= kMostTasks) return;
    throw InputError(
        "the program has more than {} tiles and transfers, the SystemC engine's limit; use --engine analytic",
        format_count(kMostTasks));
  });

  const Kernel kernel;
  Sequencer sequencer(retire);
  const Chip chip("chip", hardware, program.link_per_operand, sequencer);
  try {
    walk_program(program, hardware, [&sequencer](const Task& task) { sequencer.push(task); });
    sequencer.drain();
  } catch (const sc_core::sc_report& report) {
    // The kernel wraps whatever a process throws, and ours throw only when a count overflows.
    if (std::string_view(report.get_msg_type()) != sc_core::SC_ID_SIMULATION_UNCAUGHT_EXCEPTION_) throw;
    throw InputError("{}", report.get_msg());
  }
}

}  // namespace ledge::systemc
