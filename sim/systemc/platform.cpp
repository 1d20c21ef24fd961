#include "sim/systemc/platform.hpp"

#include <ledge/detail/chip_module.hpp>
#include <stdexcept>

#include "sim/systemc/kernel.hpp"

namespace ledge::systemc {
namespace {

/// A target that completes each of the DMA's transactions at once, with the time that it will take.
class MemoryModule final : public sc_core::sc_module, public tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<> socket{"socket"};

  MemoryModule(const sc_core::sc_module_name& name, machine::Bus& model) : sc_module(name), model_(model) {
    socket.bind(*this);
  }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override {
    machine::RequestExtension& extension = *payload.get_extension<machine::RequestExtension>();
    const machine::Answer answer = model_.send(extension.request, now() + to_cycles(delay)).value();
    extension.accepted = answer.accepted;
    delay = to_time(answer.done - now());
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& delay) override {
    b_transport(payload, delay);
    return tlm::TLM_COMPLETED;
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) override { return 0; }

 private:
  machine::Bus& model_;
};

struct Platform final : sc_core::sc_module {
  Platform(const sc_core::sc_module_name& name, std::int64_t cores, machine::Bus& model)
      : sc_module(name), memory("memory", model), chip("chip", socket, cores, to_time(1), model.traits()) {
    socket.bind(memory.socket);
  }

  MemoryModule memory;
  tlm::tlm_initiator_socket<> socket{"socket"};
  machine::ChipModule chip;
};

}  // namespace

void run_platform(std::int64_t cores, const ChipMaker& make_chip, machine::Bus& memory) {
  const Kernel kernel;
  Platform platform("platform", cores, memory);
  std::exception_ptr error = std::make_exception_ptr(std::logic_error("the chip stopped with commands left"));
  platform.chip.on_done = [&error](Cycles /*cycles*/) { error = nullptr; };
  platform.chip.on_error = [&error](std::exception_ptr thrown) { error = std::move(thrown); };
  platform.chip.start(make_chip(platform.chip.port()), sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (error) std::rethrow_exception(error);
}

}  // namespace ledge::systemc
