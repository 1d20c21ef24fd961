#include "sim/machine/dma.hpp"

#include <algorithm>
#include <bit>

#include "program/routes.hpp"

namespace ledge::machine {
namespace {

/// What follows an inner level's loops comes in pieces that the command's blocks do not show.
bool moves_rows(const Command& command) { return command.transfer->requests >= 0 && !command.transfer->evenly; }

bool is_store(const Job& job) { return job.command.kind == CommandKind::store; }

}  // namespace

DmaEngine::DmaEngine(Fabric& fabric, Bus& bus)
    : fabric_(fabric),
      bus_(bus),
      dma_(fabric.hardware.dma),
      channels_(fabric.hardware, fabric.program.link_per_operand),
      traits_(bus.traits()),
      in_flight_(fabric.program.requests.empty() ? 0 : dma_.in_flight) {}

Cycles DmaEngine::advance(Cycles now) {
  finish_due(now);
  for (Flow& flow : flows_) start_next(flow, now);
  Cycles next = kNever;
  for (std::size_t channel = 0; channel < ports_.size(); ++channel) {
    Port& port = ports_[channel];
    for (Flow* flow = next_on(channel); flow != nullptr && bus_.is_free() && has_room(port); flow = next_on(channel)) {
      const Cycles due = static_cast<Cycles>(port.free_at) - traits_.lookahead;
      if (due > now) {
        next = std::min(next, due + traits_.lookahead);
        break;
      }
      send(*flow, port, now);
      start_next(*flow, now);
    }
  }
  return std::min(next, finish_due(now));
}

/// Returns when the next transfer ends, as far as that is known.
Cycles DmaEngine::finish_due(Cycles now) {
  Cycles next = kNever;
  for (const Flow& flow : flows_) {
    for (Job* job = nullptr; (job = fabric_.queues.oldest(flow.queue)) != nullptr;) {
      if (job == flow.job || job->pending > 0) break;
      const Cycles end = job->end + traits_.landing;
      if (end > now) {
        next = std::min(next, end);
        break;
      }
      job->latency = std::max<Cycles>(now - checked_round(ports_[channel_of(job->command).id].free_at), 0);
      if (fabric_.data != nullptr) {
        fabric_.data->end(
            job->command, now,
            is_store(*job) ? std::span<const std::byte>() : packer_.pack(rows_of(job->command), job->rows));
      }
      fabric_.queues.finish(flow.queue, now);
      fabric_.on_progress();
    }
  }
  return next;
}

void DmaEngine::start_next(Flow& flow, Cycles now) {
  if (flow.job != nullptr) return;
  Job* const job = fabric_.queues.ready(flow.queue, fabric_.queues.started(flow.queue));
  if (job == nullptr) return;
  fabric_.queues.start(*job, now);
  job->end = now;
  flow = {flow.queue, job, &channel_of(job->command), rows_of(job->command)};
  plan(flow);
  if (fabric_.data != nullptr) {
    job->rows.resize(bytes_of(flow.rows));
    fabric_.data->begin(job->command, now, is_store(*job) ? packer_.elements(job->command) : std::span<std::byte>());
    if (is_store(*job)) packer_.unpack(flow.rows, job->rows);
  }
  if (!flow.all_sent()) return;
  flow.job = nullptr;
  start_next(flow, now);
}

void DmaEngine::plan(Flow& flow) const {
  const Command& command = flow.job->command;
  const Hardware& hardware = fabric_.hardware;
  const Step& step = fabric_.program.steps[command.step];
  const Operand operand = command.transfer->operand;
  if (step.levels.count > 0 && is_beside_compute(command.transfer->timing)) {
    const MemoryId memory = fabric_.program.levels_of(step)[0].memories[slot(operand)];
    if (fabric_.srams.find(memory, 0) != nullptr) flow.memory = memory;
    const Tiling& tiling = fabric_.program.tiling_of(step);
    for (const Loop loop : loops_indexing(operand)) flow.ways *= tiling.ways(loop, hardware.grid);
    if (!tiling.spread || command.transfer->timing != Timing::tile) flow.ways = hardware.grid.cores();
  }
  const double rate = flow.channel->bytes_per_second(is_store(*flow.job));
  flow.cycles_per_byte = rate > 0 ? hardware.clock_hz / rate : 0;
  flow.gathers = !moves_rows(command);
  flow.by_rows = !flow.gathers || traits_.block_bytes > 0;
  if (!flow.gathers) return;
  // The tile takes whole bursts, and each request its share of their time.
  const double cycles = static_cast<double>(round_up(command.bytes, flow.channel->burst_bytes)) * flow.cycles_per_byte;
  flow.total = flow.by_rows ? bytes_of(flow.rows) : command.bytes;
  flow.cycles_per_byte = cycles / static_cast<double>(std::max<Bytes>(flow.total, 1));
  const std::int64_t most = flow.memory != kPassesBy ? kMostBeats : 1;
  const std::int64_t pieces = std::clamp<std::int64_t>(checked_round(cycles) / kBeatCycles, 1, most);
  flow.piece = std::min(ceil_div(flow.total, pieces), kLongestRequest);
}

DmaEngine::Flow* DmaEngine::next_on(std::uint8_t channel) {
  const auto place = [](const Job& job) { return std::pair(job.start, job.number); };
  Flow* first = nullptr;
  for (Flow& flow : flows_) {
    if (flow.job == nullptr || flow.channel->id != channel) continue;
    if (first == nullptr || place(*flow.job) < place(*first->job)) first = &flow;
  }
  return first;
}

bool DmaEngine::has_room(const Port& port) const { return in_flight_ == 0 || port.unanswered < in_flight_; }

/// Takes the next request off the flow.
Request DmaEngine::cut(Flow& flow) const {
  Job& job = *flow.job;
  Request request{is_store(job), flow.channel->id};
  request.job = &job;
  if (fabric_.data != nullptr) request.data = job.rows.data() + flow.sent;
  if (flow.by_rows) {
    const Row& row = flow.rows.row();
    request.address = row.address() + flow.row_offset;
    request.bytes = row.bytes() - flow.row_offset;
    const Bytes own =
        flow.gathers || dma_.request_bytes == 0 ? 0 : std::max(dma_.request_bytes, flow.channel->burst_bytes);
    for (const Bytes block : {own, traits_.block_bytes}) {
      if (block > 0) request.bytes = std::min(request.bytes, block - request.address % block);
    }
    request.bytes = std::min(request.bytes, kLongestRequest);
    flow.row_offset += request.bytes;
    if (flow.row_offset == row.bytes()) {
      flow.row_offset = 0;
      flow.rows.next();
    }
  } else {
    request.address = job.command.blocks.front().first_bit / 8 + flow.sent;
    request.bytes = std::min(flow.piece, flow.total - flow.sent);
  }
  flow.sent += request.bytes;
  return request;
}

double DmaEngine::cycles_on_wire(const Flow& flow, const Request& request) const {
  if (flow.gathers) return static_cast<double>(request.bytes) * flow.cycles_per_byte;
  const Bytes burst = flow.channel->burst_bytes;
  const Bytes first = request.address / burst;
  const Bytes last = (request.address + request.bytes - 1) / burst;
  Bytes bytes = (last - first + 1) * burst;
  if (dma_.request_bytes > 0) {
    // A request is for an aligned block of a power of two bursts, the smallest that holds its bytes.
    const Bytes block = burst << std::bit_width(static_cast<std::uint64_t>(first ^ last));
    bytes = std::min(block, std::max(dma_.request_bytes, burst));
  }
  const double issue = request.store ? dma_.store_cycles
                                     : dma_.load_cycles + dma_.load_cycles_per_column *
                                                              static_cast<double>(fabric_.hardware.array.columns);
  return static_cast<double>(bytes) * flow.cycles_per_byte + issue;
}

/// The request crosses the channel, takes a place among those in flight, and then waits for the memory.
void DmaEngine::send(Flow& flow, Port& port, Cycles now) {
  Job& job = *flow.job;
  const Request request = cut(flow);
  // Ends are rounded to the cycle, so the part of one that is left over goes to the next request.
  if (port.free_at + 0.5 < static_cast<double>(job.start)) port.free_at = static_cast<double>(job.start);
  const Cycles begin = std::max(checked_round(port.free_at), now);
  port.free_at += cycles_on_wire(flow, request);
  const auto wait_until = [&port](Cycles cycle) {
    if (cycle > checked_round(port.free_at)) port.free_at = static_cast<double>(cycle);
  };
  if (flow.memory != kPassesBy) {
    const Bytes address = std::max<Bytes>(job.command.addresses[slot(job.command.transfer->operand)], 0);
    const Cycles end =
        fabric_.srams.access_all(flow.memory, flow.ways, address + flow.sent - request.bytes, request.bytes, begin);
    job.conflicts += std::max<Cycles>(end - checked_round(port.free_at), 0);
    wait_until(end);
  }
  if (in_flight_ > 0 && std::ssize(port.answers) + port.unanswered == in_flight_) {
    wait_until(port.answers.front());
    port.answers.pop_front();
  }
  wait_until(now);
  if (flow.all_sent()) flow.job = nullptr;

  ++job.pending;
  ++port.unanswered;
  const Cycles at = checked_round(port.free_at);
  if (const std::optional<Answer> answered = bus_.send(request, at)) {
    port.free_at += static_cast<double>(answered->accepted - at);
    answer(request, answered->done);
  }
}

void DmaEngine::answer(const Request& request, Cycles done) {
  Port& port = ports_[request.channel];
  --port.unanswered;
  if (in_flight_ > 0) port.answers.push_back(done);
  --request.job->pending;
  request.job->end = std::max(request.job->end, done);
}

RowCursor DmaEngine::rows_of(const Command& command) const {
  return {command.blocks, moves_rows(command) && dma_.rows == DmaRows::pixels};
}

const Channel& DmaEngine::channel_of(const Command& command) const {
  return ledge::channel_of(*command.transfer, fabric_.program.steps[command.step], channels_);
}

}  // namespace ledge::machine
