// <ledge/systemc.hpp> needs this; it is no public surface.
#pragma once

#include <ledge/detail/clock.hpp>
#include <map>
#include <memory>
#include <tlm>

namespace ledge::machine {

/// Goes with each of the DMA's transactions. ledge's own memory reads it, and any other may ignore it.
struct RequestExtension final : tlm::tlm_extension<RequestExtension> {
  Request request;
  Cycles accepted = 0;  ///< A target that completes at once may put it later, and so hold the channel.

  tlm::tlm_extension_base* clone() const override { return new RequestExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override { *this = static_cast<const RequestExtension&>(other); }
};

/// Speaks the four phases of the TLM-2.0 base protocol for the DMA.
class DmaPort final : public sc_core::sc_module,
                      public Bus,
                      public tlm::tlm_bw_transport_if<>,
                      private tlm::tlm_mm_interface {
 public:
  /// Gets a late answer, or null when the port has only come free.
  using Listener = std::function<void(const Request*, Cycles done)>;

  SC_HAS_PROCESS(DmaPort);
  DmaPort(const sc_core::sc_module_name& name, tlm::tlm_initiator_socket<>& socket, const Clock& clock,
          BusTraits traits, Listener listener)
      : sc_module(name), socket_(socket), clock_(clock), traits_(traits), listener_(std::move(listener)) {
    socket.bind(*this);
    SC_METHOD(take_phases);
    sensitive << phase_due_;
    dont_initialize();
  }

  std::uint64_t base_address = 0;
  bool failed = false;  ///< Whether a transaction came back with an error.

  BusTraits traits() const override { return traits_; }
  bool is_free() const override { return requesting_ == nullptr; }

  std::optional<Answer> send(const Request& request, Cycles at) override {
    Transaction& transaction = transaction_for(request, at);
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay = clock_.time_of(at) - sc_core::sc_time_stamp();
    requesting_ = &transaction;
    const tlm::tlm_sync_enum status = socket_->nb_transport_fw(transaction, phase, delay);
    if (status == tlm::TLM_UPDATED) nb_transport_bw(transaction, phase, delay);
    if (status != tlm::TLM_COMPLETED) return std::nullopt;
    requesting_ = nullptr;
    const Answer answer{transaction.extension->accepted, clock_.cycle_at(sc_core::sc_time_stamp() + delay)};
    close(transaction);
    return answer;
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    if (phase == tlm::END_REQ || phase == tlm::BEGIN_RESP) {
      payload.acquire();
      phases_.emplace(sc_core::sc_time_stamp() + delay, std::pair{static_cast<Transaction*>(&payload), phase});
      phase_due_.notify(delay);
    }
    return tlm::TLM_ACCEPTED;
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

 private:
  struct Transaction : tlm::tlm_generic_payload {
    explicit Transaction(tlm::tlm_mm_interface* manager) : tlm_generic_payload(manager) { set_extension(extension); }

    RequestExtension* extension = new RequestExtension;  ///< The payload deletes it.
    std::vector<unsigned char> filler;                   ///< Stands in for data in a run that has none.
  };

  Transaction& transaction_for(const Request& request, Cycles at) {
    if (spare_.empty()) spare_.push_back(all_.emplace_back(std::make_unique<Transaction>(manager())).get());
    Transaction& transaction = *spare_.back();
    spare_.pop_back();
    const auto length = static_cast<unsigned>(request.bytes);
    if (request.data == nullptr && transaction.filler.size() < length) transaction.filler.resize(length);
    transaction.acquire();
    transaction.set_command(request.store ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    transaction.set_address(base_address + static_cast<std::uint64_t>(request.address));
    transaction.set_data_ptr(request.data != nullptr ? reinterpret_cast<unsigned char*>(request.data)
                                                     : transaction.filler.data());
    transaction.set_data_length(length);
    transaction.set_streaming_width(length);
    transaction.set_dmi_allowed(false);
    transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    transaction.extension->request = request;
    transaction.extension->accepted = at;
    return transaction;
  }

  void take_phases() {
    const sc_core::sc_time& now = sc_core::sc_time_stamp();
    while (!phases_.empty() && phases_.begin()->first <= now) {
      const auto [transaction, phase] = phases_.extract(phases_.begin()).mapped();
      if (transaction == requesting_) requesting_ = nullptr;
      const Request request = transaction->extension->request;
      if (phase == tlm::BEGIN_RESP) {
        tlm::tlm_phase last = tlm::END_RESP;
        sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
        socket_->nb_transport_fw(*transaction, last, delay);
        close(*transaction);
      }
      transaction->release();
      listener_(phase == tlm::BEGIN_RESP ? &request : nullptr, clock_.cycle_at(now));
    }
    if (!phases_.empty()) phase_due_.notify(phases_.begin()->first - now);
  }

  void close(Transaction& transaction) {
    failed = failed || transaction.is_response_error();
    transaction.release();
  }

  tlm::tlm_mm_interface* manager() { return this; }
  void free(tlm::tlm_generic_payload* payload) override {
    payload->reset();
    spare_.push_back(static_cast<Transaction*>(payload));
  }

  tlm::tlm_initiator_socket<>& socket_;
  const Clock& clock_;
  BusTraits traits_;
  Listener listener_;
  std::vector<std::unique_ptr<Transaction>> all_;
  std::vector<Transaction*> spare_;
  Transaction* requesting_ = nullptr;  ///< Between BEGIN_REQ and its end, during which no other may begin.
  std::multimap<sc_core::sc_time, std::pair<Transaction*, tlm::tlm_phase>> phases_;
  sc_core::sc_event phase_due_;
};

}  // namespace ledge::machine
