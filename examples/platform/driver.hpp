#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <ledge/systemc.hpp>

/// What a processor's driver does with one accelerator. Call it from a thread.
struct Driver : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Driver> socket{"socket"};
  sc_core::sc_signal<bool> interrupt{"interrupt"};

  explicit Driver(const sc_core::sc_module_name& name) : sc_module(name) {}

  void start(std::uint64_t base_address, std::uint32_t flags = 0) {
    write(ledge::registers::kBaseLow, static_cast<std::uint32_t>(base_address));
    write(ledge::registers::kBaseHigh, static_cast<std::uint32_t>(base_address >> 32U));
    write(ledge::registers::kControl, ledge::registers::kStart | flags);
  }

  /// Returns the cycles of the inference.
  std::uint64_t wait_for_interrupt() {
    if (!interrupt.read()) wait(interrupt.posedge_event());
    write(ledge::registers::kStatus, ledge::registers::kDone);
    wait(interrupt.negedge_event());
    return read(ledge::registers::kCyclesLow) + (std::uint64_t{read(ledge::registers::kCyclesHigh)} << 32U);
  }

  tlm::tlm_response_status write(std::uint32_t offset, std::uint32_t value) {
    return access(tlm::TLM_WRITE_COMMAND, offset, value);
  }

  std::uint32_t read(std::uint32_t offset) {
    std::uint32_t value = 0;
    access(tlm::TLM_READ_COMMAND, offset, value);
    return value;
  }

  tlm::tlm_response_status access(tlm::tlm_command command, std::uint32_t offset, std::uint32_t& value) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
    payload.set_data_length(sizeof value);
    payload.set_streaming_width(sizeof value);
    sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
    socket->b_transport(payload, delay);
    return payload.get_response_status();
  }
};
