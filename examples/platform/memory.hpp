#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <vector>

/// Memory with a fixed latency. A DRAM simulator would stand here.
struct Memory : sc_core::sc_module {
  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  std::vector<unsigned char> bytes;
  sc_core::sc_time latency;

  Memory(const sc_core::sc_module_name& name, std::size_t size_bytes, const sc_core::sc_time& access_time)
      : sc_module(name), bytes(size_bytes), latency(access_time) {
    socket.register_b_transport(this, &Memory::access);
  }

  void access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    delay += latency;
    if (payload.get_address() + payload.get_data_length() > bytes.size())
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    unsigned char* const place = &bytes[payload.get_address()];
    if (payload.is_read()) std::copy_n(place, payload.get_data_length(), payload.get_data_ptr());
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), payload.get_data_length(), place);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};
