#pragma once

#include <map>
#include <string>
#include <tlm>
#include <vector>

namespace ledge::test {

/// Stands between two sockets, passes every call on, and notes each breach of the TLM-2.0 base protocol (IEEE 1666).
class ProtocolChecker : public sc_core::sc_module, tlm::tlm_fw_transport_if<>, tlm::tlm_bw_transport_if<> {
 public:
  tlm::tlm_target_socket<> in{"in"};
  tlm::tlm_initiator_socket<> out{"out"};
  std::vector<std::string> breaches;
  std::size_t transactions = 0;

  explicit ProtocolChecker(const sc_core::sc_module_name& name) : sc_module(name) {
    in.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
    out.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  }

  std::size_t open_transactions() const { return open_.size(); }

 private:
  using Payload = tlm::tlm_generic_payload;

  struct Open {
    tlm::tlm_phase phase;
    sc_core::sc_time time;
    tlm::tlm_command command;
    unsigned char* data;
    std::vector<unsigned char> bytes;
  };

  void require(bool rule, const char* breach) {
    if (!rule) breaches.emplace_back(breach);
  }

  void open(Payload& payload, const sc_core::sc_time& delay) {
    ++transactions;
    unsigned char* const data = payload.get_data_ptr();
    require(data != nullptr, "null data pointer");
    require(payload.get_data_length() > 0, "length of 0");
    require(payload.get_streaming_width() > 0, "streaming width of 0");
    require(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE, "status not reset");
    require(!payload.is_dmi_allowed(), "DMI hint not reset");
    require(payload.get_byte_enable_ptr() == nullptr || payload.get_byte_enable_length() > 0, "no byte enables");
    require(!open_.contains(&payload), "payload reused while in flight");
    open_[&payload] = {tlm::BEGIN_REQ,
                       sc_core::sc_time_stamp() + delay,
                       payload.get_command(),
                       data,
                       {data, data + (data == nullptr ? 0 : payload.get_data_length())}};
  }

  void check_response(const Payload& payload) {
    const Open& was = open_.at(&payload);
    require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "response without a status");
    require(payload.get_command() == was.command && payload.get_data_ptr() == was.data, "attributes changed");
    require(payload.is_read() || std::equal(was.bytes.begin(), was.bytes.end(), was.data), "write data changed");
  }

  void check_time(const Payload& payload, const sc_core::sc_time& delay) {
    const sc_core::sc_time time = sc_core::sc_time_stamp() + delay;
    require(time >= std::exchange(open_.at(&payload).time, time), "time runs backwards");
  }

  void close(const Payload& payload) {
    if (requesting_ == &payload) requesting_ = nullptr;
    if (responding_ == &payload) responding_ = nullptr;
    open_.erase(&payload);
  }

  void move_to(Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay, bool from_target) {
    if (!open_.contains(&payload)) return require(false, "phase of a transaction that is not in flight");
    const tlm::tlm_phase before = std::exchange(open_.at(&payload).phase, phase);
    require(!payload.has_mm() || payload.get_ref_count() > 0, "payload freed while in flight");
    check_time(payload, delay);
    if (requesting_ == &payload) requesting_ = nullptr;
    if (phase == tlm::END_REQ) return require(from_target && before == tlm::BEGIN_REQ, "END_REQ out of turn");
    if (phase == tlm::BEGIN_RESP) {
      require(from_target && (before == tlm::BEGIN_REQ || before == tlm::END_REQ), "BEGIN_RESP out of turn");
      require(std::exchange(responding_, &payload) == nullptr, "two responses at once");
      return check_response(payload);
    }
    require(!from_target && phase == tlm::END_RESP && before == tlm::BEGIN_RESP, "END_RESP out of turn");
    close(payload);
  }

  void follow_return(Payload& payload, tlm::tlm_sync_enum status, const tlm::tlm_phase& phase,
                     const sc_core::sc_time& delay, bool from_target) {
    if (status == tlm::TLM_UPDATED) move_to(payload, phase, delay, from_target);
    if (status != tlm::TLM_COMPLETED || !open_.contains(&payload)) return;
    if (from_target) check_response(payload);
    check_time(payload, delay);
    close(payload);
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
    if (phase == tlm::BEGIN_REQ) {
      require(payload.has_mm() && payload.get_ref_count() > 0, "no memory manager");
      require(std::exchange(requesting_, &payload) == nullptr, "two requests at once");
      open(payload, delay);
    } else {
      move_to(payload, phase, delay, false);
    }
    const tlm::tlm_sync_enum status = out->nb_transport_fw(payload, phase, delay);
    follow_return(payload, status, phase, delay, true);
    return status;
  }

  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
    move_to(payload, phase, delay, true);
    const tlm::tlm_sync_enum status = in->nb_transport_bw(payload, phase, delay);
    follow_return(payload, status, phase, delay, false);
    return status;
  }

  void b_transport(Payload& payload, sc_core::sc_time& delay) override {
    open(payload, delay);
    out->b_transport(payload, delay);
    follow_return(payload, tlm::TLM_COMPLETED, {}, delay, true);
  }

  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override {
    return out->get_direct_mem_ptr(payload, dmi);
  }
  unsigned transport_dbg(Payload& payload) override { return out->transport_dbg(payload); }
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    in->invalidate_direct_mem_ptr(first, last);
  }

  std::map<const Payload*, Open> open_;
  const Payload* requesting_ = nullptr;
  const Payload* responding_ = nullptr;
};

}  // namespace ledge::test
