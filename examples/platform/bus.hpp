#pragma once

#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <map>

/// Carries one transaction at a time, first come first served. The memory's latency overlaps the next ones.
class SharedBus : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<SharedBus> initiators{"initiators"};
  tlm_utils::simple_initiator_socket<SharedBus> memory{"memory"};

  SC_HAS_PROCESS(SharedBus);
  SharedBus(const sc_core::sc_module_name& name, const sc_core::sc_time& beat, unsigned beat_bytes)
      : sc_module(name), beat_(beat), beat_bytes_(beat_bytes) {
    initiators.register_nb_transport_fw(this, &SharedBus::receive);
    SC_THREAD(carry);
    SC_THREAD(respond);
  }

 private:
  using Queue = tlm_utils::peq_with_get<tlm::tlm_generic_payload>;

  tlm::tlm_sync_enum receive(int from, tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      response_taken_.notify(delay);
      return tlm::TLM_COMPLETED;
    }
    payload.acquire();
    senders_[&payload] = from;
    requests_.notify(payload, delay);
    return tlm::TLM_ACCEPTED;
  }

  void carry() {
    while (true) {
      tlm::tlm_generic_payload& payload = next_of(requests_);
      send_back(payload, tlm::END_REQ);
      const unsigned beats = (payload.get_data_length() + beat_bytes_ - 1) / beat_bytes_;
      wait(beat_ * beats);
      sc_core::sc_time latency = sc_core::SC_ZERO_TIME;
      memory->b_transport(payload, latency);
      responses_.notify(payload, latency);
    }
  }

  void respond() {
    while (true) {
      tlm::tlm_generic_payload& payload = next_of(responses_);
      if (send_back(payload, tlm::BEGIN_RESP) == tlm::TLM_ACCEPTED) wait(response_taken_);
      payload.release();
    }
  }

  tlm::tlm_generic_payload& next_of(Queue& queue) {
    tlm::tlm_generic_payload* payload = nullptr;
    while ((payload = queue.get_next_transaction()) == nullptr) wait(queue.get_event());
    return *payload;
  }

  tlm::tlm_sync_enum send_back(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase) {
    sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
    return initiators[senders_[&payload]]->nb_transport_bw(payload, phase, delay);
  }

  sc_core::sc_time beat_;
  unsigned beat_bytes_;
  Queue requests_{"requests"};
  Queue responses_{"responses"};
  std::map<tlm::tlm_generic_payload*, int> senders_;
  sc_core::sc_event response_taken_;
};
