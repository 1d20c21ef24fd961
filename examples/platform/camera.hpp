#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <array>

/// A camera's DMA. While it is on, it writes a burst of pixels at a steady rate into a frame buffer.
class Camera : public sc_core::sc_module, private tlm::tlm_mm_interface {
 public:
  static constexpr unsigned kBurstBytes = 1024;
  static constexpr unsigned kFrameBytes = 1024 * kBurstBytes;

  tlm_utils::simple_initiator_socket<Camera> socket{"socket"};

  SC_HAS_PROCESS(Camera);
  Camera(const sc_core::sc_module_name& name, std::uint64_t frame_address, double bytes_per_second)
      : sc_module(name), frame_address_(frame_address), period_(kBurstBytes / bytes_per_second, sc_core::SC_SEC) {
    socket.register_nb_transport_bw(this, &Camera::receive);
    SC_THREAD(run);
  }

  void turn_on() { turned_on_.notify(); }

 private:
  void run() {
    wait(turned_on_);
    sc_core::sc_time due = sc_core::sc_time_stamp();
    for (unsigned offset = 0;; offset = (offset + kBurstBytes) % kFrameBytes, due += period_) {
      if (due > sc_core::sc_time_stamp()) wait(due - sc_core::sc_time_stamp());
      auto& payload = *new tlm::tlm_generic_payload(this);
      payload.acquire();
      payload.set_write();
      payload.set_address(frame_address_ + offset);
      payload.set_data_ptr(pixels_.data());
      payload.set_data_length(kBurstBytes);
      payload.set_streaming_width(kBurstBytes);
      tlm::tlm_phase phase = tlm::BEGIN_REQ;
      sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
      socket->nb_transport_fw(payload, phase, delay);
      wait(accepted_);
    }
  }

  /// The bus ends each request, and later responds to it.
  tlm::tlm_sync_enum receive(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_REQ) {
      accepted_.notify(delay);
      return tlm::TLM_ACCEPTED;
    }
    payload.release();
    return tlm::TLM_COMPLETED;
  }

  void free(tlm::tlm_generic_payload* payload) override { delete payload; }

  std::uint64_t frame_address_;
  sc_core::sc_time period_;
  std::array<unsigned char, kBurstBytes> pixels_{};
  sc_core::sc_event turned_on_;
  sc_core::sc_event accepted_;
};
