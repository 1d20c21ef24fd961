#pragma once

#include <tlm_utils/peq_with_get.h>

#include <random>
#include <tlm>

namespace ledge::test {

/// A memory that takes a random legal path through the base protocol for each transaction, and answers out of order.
/// Unless it is `moody`, it completes each at once, after a fixed latency.
class MoodyMemory : public sc_core::sc_module, tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<> socket{"socket"};
  std::vector<unsigned char> bytes;
  std::uint64_t base = 0;
  sc_core::sc_time latency;
  bool moody = false;
  unsigned longest = 0;
  std::uint64_t read_bytes = 0;

  SC_HAS_PROCESS(MoodyMemory);
  explicit MoodyMemory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
    SC_METHOD(end_requests);
    sensitive << requests_.get_event();
    SC_METHOD(respond);
    sensitive << responses_.get_event() << response_ended_;
  }

 private:
  using Payload = tlm::tlm_generic_payload;

  sc_core::sc_time some_time() { return {static_cast<double>(dice_() % 40) / 2, sc_core::SC_NS}; }

  void b_transport(Payload& payload, sc_core::sc_time& /*delay*/) override {
    const std::uint64_t offset = payload.get_address() - base;
    const unsigned length = payload.get_data_length();
    longest = std::max(longest, length);
    if (offset > bytes.size() || offset + length > bytes.size())
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.is_read()) std::copy_n(&bytes[offset], length, payload.get_data_ptr());
    if (payload.is_read()) read_bytes += length;
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), length, &bytes[offset]);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
    if (phase == tlm::END_RESP) {
      responding_ = false;
      response_ended_.notify(delay);
      return dice_() % 2 == 0 ? tlm::TLM_COMPLETED : tlm::TLM_ACCEPTED;
    }
    const auto path = moody ? dice_() % 5 : 0;
    if (path == 0 || (path == 1 && !responding_)) {
      b_transport(payload, delay);
      delay += moody ? some_time() : latency;
      if (path == 0) return tlm::TLM_COMPLETED;
      responding_ = true;
      phase = tlm::BEGIN_RESP;
      return tlm::TLM_UPDATED;
    }
    if (path == 2) {
      delay += some_time();
      responses_.notify(payload, delay + some_time());
      phase = tlm::END_REQ;
      return tlm::TLM_UPDATED;
    }
    (path == 3 ? requests_ : responses_).notify(payload, delay + some_time());
    return tlm::TLM_ACCEPTED;
  }

  void end_requests() {
    while (Payload* const payload = requests_.get_next_transaction()) {
      tlm::tlm_phase phase = tlm::END_REQ;
      sc_core::sc_time delay = some_time();
      socket->nb_transport_bw(*payload, phase, delay);
      responses_.notify(*payload, delay + some_time());
    }
  }

  void respond() {
    Payload* const payload = responding_ ? nullptr : responses_.get_next_transaction();
    if (payload == nullptr) return;
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay = some_time();
    b_transport(*payload, delay);
    responding_ = true;
    socket->nb_transport_bw(*payload, phase, delay);
  }

  bool get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(Payload& /*payload*/) override { return 0; }

  std::minstd_rand dice_{7};
  tlm_utils::peq_with_get<Payload> requests_{"requests"};
  tlm_utils::peq_with_get<Payload> responses_{"responses"};
  sc_core::sc_event response_ended_;
  bool responding_ = false;
};

}  // namespace ledge::test
