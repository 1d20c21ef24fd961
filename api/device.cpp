#include <ledge/detail/device.hpp>

#include "api/workload.hpp"
#include "report/mapping.hpp"
#include "sim/event_engine.hpp"
#include "sim/machine/machine.hpp"

namespace ledge::machine {

struct Device::State {
  std::vector<v1::Workload> workloads;
  std::uint32_t status = 0;
  std::uint32_t workload = 0;
  std::array<std::uint32_t, 2> base{};
  std::uint64_t cycles = 0;
  // Of the last run.
  const Evaluation* last = nullptr;
  std::unique_ptr<DataRun> data;
  std::unique_ptr<CommandStream> commands;

  const Evaluation& compiled(std::size_t index) const {
    return v1::evaluation_of(v1::Handles::data(workloads[index]).result);
  }

  std::unique_ptr<Chip> start(bool with_data, Bus& bus) {
    const Evaluation& next = compiled(workload);
    // Cached weights stay on chip until another workload runs. A run with data starts from empty memories.
    StreamOptions options{.every_repeat = true, .first_inference = last != &next};
    data = with_data ? v1::data_run_of(next) : nullptr;
    if (with_data) options = data->stream_options();
    commands = std::make_unique<CommandStream>(next.program, *next.hardware, options);
    last = &next;
    status = registers::kBusy;
    const auto on_host = [&next](const Command& command) { return host_cycles(command, next.program, *next.hardware); };
    return std::make_unique<Machine>(next.program, *next.hardware, commands->source(), bus,
                                     Surroundings{with_data ? &data->data_path() : nullptr, on_host});
  }
};

Device::Device(std::vector<v1::Workload> workloads) : state_(std::make_unique<State>(State{std::move(workloads)})) {
  if (state_->workloads.empty()) throw v1::Error("an accelerator needs a workload; give it one or more");
  v1::publicly([this] { check_core_count(*state_->compiled(0).hardware); });
  const auto keys_of = [this](std::size_t index) {
    Hardware keys = *state_->compiled(index).hardware;
    keys.preset = nullptr;
    return keys;
  };
  for (std::size_t index = 1; index < state_->workloads.size(); ++index) {
    if (keys_of(index) != keys_of(0))
      throw v1::Error(fmt::format("workloads 0 and {} are for different hardware; evaluate all on one", index));
  }
}

Device::~Device() = default;

std::int64_t Device::cores() const { return state_->compiled(0).hardware->grid.cores(); }
double Device::clock_hz() const { return state_->compiled(0).hardware->clock_hz; }
std::uint64_t Device::base_address() const { return state_->base[0] | std::uint64_t{state_->base[1]} << 32U; }
bool Device::interrupt() const { return (state_->status & registers::kDone) != 0; }

std::optional<std::uint32_t> Device::read(std::uint64_t offset) const {
  switch (offset) {
    case registers::kControl: return 0;
    case registers::kStatus: return state_->status;
    case registers::kWorkload: return state_->workload;
    case registers::kBaseLow: return state_->base[0];
    case registers::kBaseHigh: return state_->base[1];
    case registers::kCyclesLow: return static_cast<std::uint32_t>(state_->cycles);
    case registers::kCyclesHigh: return static_cast<std::uint32_t>(state_->cycles >> 32U);
    default: return std::nullopt;
  }
}

std::unique_ptr<Chip> Device::write(std::uint64_t offset, std::uint32_t value, Bus& bus) {
  switch (offset) {
    case registers::kControl:
      if ((value & registers::kStart) == 0) break;
      if ((state_->status & registers::kBusy) != 0) throw v1::Error("the accelerator is busy; wait for its interrupt");
      return state_->start((value & registers::kWithData) != 0, bus);
    case registers::kStatus: state_->status &= ~(value & registers::kDone); break;
    case registers::kWorkload:
      if (value >= state_->workloads.size())
        throw v1::Error(fmt::format("there is no workload {}; the last is {}", value, state_->workloads.size() - 1));
      state_->workload = value;
      break;
    case registers::kBaseLow: state_->base[0] = value; break;
    case registers::kBaseHigh: state_->base[1] = value; break;
    default: throw v1::Error(fmt::format("the register at {:#x} is read only", offset));
  }
  return nullptr;
}

void Device::finish(Cycles cycles, bool bus_error) {
  state_->cycles = cycles;
  state_->status = registers::kDone | (bus_error ? registers::kBusError : 0);
}

std::vector<std::string> Device::check(const unsigned char* memory) const {
  if (state_->data == nullptr || (state_->status & registers::kBusy) != 0)
    throw v1::Error("there is no result to check; start a run with kWithData, and wait for its interrupt");
  const std::span bytes(memory, state_->commands->off_chip_bytes());
  std::vector<std::string> faults;
  for (const Violation& violation : state_->data->compare(std::as_bytes(bytes)))
    faults.push_back(describe(violation, *state_->last));
  return faults;
}

}  // namespace ledge::machine
