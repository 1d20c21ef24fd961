#pragma once

#include <deque>
#include <ledge/detail/machine.hpp>

#include "configs/channels.hpp"
#include "sim/machine/fabric.hpp"
#include "sim/machine/rows.hpp"

namespace ledge::machine {

/// Cuts loads and stores into requests, and sends them over their channels. A channel carries one request at a time,
/// and serves the transfers in the order in which they became ready.
class DmaEngine final : public Unit {
 public:
  DmaEngine(Fabric& fabric, Bus& bus);

  Cycles advance(Cycles now) override;
  /// For a request that the bus did not answer at once.
  void answer(const Request& request, Cycles done);

 private:
  /// The transfer that a queue is cutting into requests.
  struct Flow {
    Queue queue{};
    Job* job = nullptr;
    const Channel* channel = nullptr;
    RowCursor rows;
    bool gathers = false;  ///< Whether it takes the time of one block, whatever its rows.
    bool by_rows = false;
    Bytes row_offset = 0;
    Bytes sent = 0;
    Bytes total = 0;  ///< Of a transfer that the DMA gathers, over all its requests.
    Bytes piece = 0;  ///< Of one that goes without rows.
    double cycles_per_byte = 0;
    MemoryId memory = kPassesBy;  ///< On chip, if that can hold it up.
    std::int64_t ways = 1;        ///< Of the cores, that take different parts.

    bool all_sent() const { return by_rows ? rows.done() : sent == total; }
  };

  struct Port {
    double free_at = 0;
    std::deque<Cycles> answers;  ///< Of the requests in flight, where they are known.
    std::int64_t unanswered = 0;
  };

  Cycles finish_due(Cycles now);
  void start_next(Flow& flow, Cycles now);
  void plan(Flow& flow) const;
  Flow* next_on(std::uint8_t channel);
  bool has_room(const Port& port) const;
  Request cut(Flow& flow) const;
  double cycles_on_wire(const Flow& flow, const Request& request) const;
  void send(Flow& flow, Port& port, Cycles now);
  RowCursor rows_of(const Command& command) const;
  const Channel& channel_of(const Command& command) const;

  Fabric& fabric_;
  Bus& bus_;
  const Dma& dma_;
  const Channels channels_;
  const BusTraits traits_;
  const std::int64_t in_flight_;  ///< 0 is any number.
  std::array<Flow, 4> flows_{{{Queue::input_loads}, {Queue::weight_loads}, {Queue::output_loads}, {Queue::stores}}};
  ByOperand<Port> ports_;
  RowPacker packer_;
};

}  // namespace ledge::machine
