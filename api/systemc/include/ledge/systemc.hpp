// ledge's accelerator as a SystemC module. It is compiled with your program, against your SystemC.
#pragma once

#include <cmath>
#include <cstring>
#include <ledge/detail/chip_module.hpp>
#include <ledge/detail/device.hpp>

namespace ledge {

/// Runs an inference each time that its registers say so, and raises its interrupt at the end.
class Accelerator : public sc_core::sc_module, private tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<> registers{"registers"};  ///< Addresses count from 0; see ledge::registers.
  tlm::tlm_initiator_socket<> dma{"dma"};           ///< Non-blocking, in the base protocol.
  sc_core::sc_out<bool> interrupt{"interrupt"};

  SC_HAS_PROCESS(Accelerator);
  /// No transaction crosses a multiple of `burst_bytes` from the base address. Throws Error.
  Accelerator(const sc_core::sc_module_name& name, std::vector<v1::Workload> workloads,
              const sc_core::sc_time& clock_period, std::int64_t burst_bytes = 256)
      : sc_module(name),
        device_(std::move(workloads)),
        chip_("chip", dma, device_.cores(), clock_period, {burst_bytes}) {
    if (clock_period == sc_core::SC_ZERO_TIME)
      throw v1::Error("the clock's period rounds to 0; set a finer time resolution");
    if (burst_bytes < 1) throw v1::Error("burst_bytes must be 1 or more");
    if (std::abs(clock_period.to_seconds() * device_.clock_hz() - 1) > 0.01) {
      SC_REPORT_WARNING("ledge", "this clock is not the hardware's, so its bandwidths scale too; set its key `clock`");
    }
    registers.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
    chip_.on_done = [this](machine::Cycles cycles) {
      device_.finish(cycles, chip_.port().failed);
      status_changed_.notify(sc_core::SC_ZERO_TIME);
    };
    SC_METHOD(drive_interrupt);
    sensitive << status_changed_;
  }

  /// After a run with data, compares the workload's memory, from its base address on, with Eigen's result. Returns a
  /// sentence for each layer that is wrong. Throws Error if the last run carried no data.
  std::vector<std::string> check(const unsigned char* memory) const { return device_.check(memory); }

 private:
  void drive_interrupt() { interrupt.write(device_.interrupt()); }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override {
    payload.set_response_status(access(payload, delay));
  }
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;
    b_transport(payload, delay);
    return tlm::TLM_COMPLETED;
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& dmi) override {
    dmi.allow_read_write();
    return false;
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override {
    const std::optional<std::uint32_t> value = device_.read(payload.get_address());
    if (!payload.is_read() || !value || payload.get_data_length() < sizeof *value) return 0;
    std::memcpy(payload.get_data_ptr(), &*value, sizeof *value);
    return sizeof *value;
  }

  tlm::tlm_response_status access(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay) {
    std::optional<std::uint32_t> value = device_.read(payload.get_address());
    if (!value) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
    if (payload.get_data_length() != sizeof *value || payload.get_streaming_width() < sizeof *value)
      return tlm::TLM_BURST_ERROR_RESPONSE;
    if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), &*value, sizeof *value);
    if (!payload.is_write()) return tlm::TLM_OK_RESPONSE;
    std::memcpy(&*value, payload.get_data_ptr(), sizeof *value);
    try {
      if (std::unique_ptr<machine::Chip> chip = device_.write(payload.get_address(), *value, chip_.port())) {
        chip_.port().base_address = device_.base_address();
        chip_.port().failed = false;
        chip_.start(std::move(chip), delay);
      }
    } catch (const v1::Error& refusal) {
      SC_REPORT_WARNING("ledge", refusal.what());
      return tlm::TLM_COMMAND_ERROR_RESPONSE;
    }
    status_changed_.notify(delay);
    return tlm::TLM_OK_RESPONSE;
  }

  machine::Device device_;
  machine::ChipModule chip_;
  sc_core::sc_event status_changed_;
};

}  // namespace ledge
