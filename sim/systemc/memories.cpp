#include "sim/systemc/memories.hpp"

#include <algorithm>

namespace ledge::systemc {

tlm::tlm_sync_enum Target::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                           sc_core::sc_time& delay) {
  b_transport(payload, delay);
  return tlm::TLM_COMPLETED;
}

void Target::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Cycles current = now();
  delay = to_time(serve(payload, current + to_cycles(delay)) - current);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

Port::Port(Target& target) : socket_(sc_core::sc_gen_unique_name("port")) {
  socket_.bind(*this);
  socket_.bind(target.socket);
}

Cycles Port::access(tlm::tlm_command command, Bytes bytes, Cycles start) {
  constexpr Bytes kLongestPayload = Bytes{1} << 31;  // Its length has 32 bits.
  const Cycles current = now();
  Cycles end = start;
  for (; bytes > 0; bytes -= kLongestPayload) {
    payload_.set_command(command);
    payload_.set_address(address_);
    payload_.set_data_length(static_cast<unsigned>(std::min(bytes, kLongestPayload)));
    address_ += payload_.get_data_length();
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay = to_time(start - current);
    socket_->nb_transport_fw(payload_, phase, delay);
    end = std::max(end, current + to_cycles(delay));
  }
  return end;
}

Cycles Wire::serve(const tlm::tlm_generic_payload& payload, Cycles start) {
  const Cycles answered = dram_.access(payload.get_command(), payload.get_data_length(), start);
  const double rate = payload.is_read() ? rates_.inbound_bytes_per_cycle : rates_.outbound_bytes_per_cycle;
  if (rate == 0) return answered;
  // Ends are rounded to the cycle, so the part of a cycle that is left over goes to the next request.
  const double begin = free_at_ + 0.5 >= static_cast<double>(answered) ? free_at_ : static_cast<double>(answered);
  free_at_ = begin + static_cast<double>(round_up(payload.get_data_length(), rates_.burst_bytes)) / rate;
  return std::max(answered, checked_round(free_at_));
}

Cycles Sram::serve(const tlm::tlm_generic_payload& payload, Cycles start) {
  if (!limits()) return start;
  const auto address = static_cast<Bytes>(payload.get_address());
  const std::int64_t first_word = ceil_div(address, word_bytes_);
  const std::int64_t words = ceil_div(address + payload.get_data_length(), word_bytes_) - first_word;
  const std::int64_t banks = std::ssize(next_slot_);
  Cycles end = start;
  for (std::int64_t i = 0; i < std::min(words, banks); ++i) {
    std::int64_t& slot = next_slot_[(first_word + i) % banks];
    slot = std::max(slot, checked_mul(start, ports_)) + even_share(words, i, banks);
    end = std::max(end, ceil_div(slot, ports_));
  }
  return end;
}

}  // namespace ledge::systemc
