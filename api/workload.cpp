#include "api/workload.hpp"

namespace ledge::v1 {

Workload::Workload(const Result& result) : data_(std::make_shared<const Data>(Data{result})) {}

std::int64_t Workload::memory_bytes() const {
  const Evaluation& compiled = evaluation_of(data_->result);
  return publicly([&] { return machine::CommandStream(compiled.program, *compiled.hardware).off_chip_bytes(); });
}

std::unique_ptr<machine::DataRun> data_run_of(const Evaluation& compiled) {
  if (const std::optional<std::string> reason = machine::why_no_data(compiled.program, *compiled.hardware))
    throw Error(fmt::format("{} runs without data only: {}", compiled.graph().name, *reason));
  return publicly([&] { return std::make_unique<machine::DataRun>(compiled.program, *compiled.hardware); });
}

std::vector<unsigned char> Workload::seeded_memory() const {
  const std::vector<std::byte> image = data_run_of(evaluation_of(data_->result))->initial_image();
  const auto* const bytes = reinterpret_cast<const unsigned char*>(image.data());
  return {bytes, bytes + image.size()};
}

std::vector<std::string> Workload::warnings() const {
  const ledge::Hardware& hardware = *evaluation_of(data_->result).hardware;
  std::vector<std::string> all;
  const auto warn_if = [&all](bool is_set, const std::string& key) {
    if (is_set) all.push_back(key + " only guides the compiler: the platform's memory sets the time of each request");
  };
  warn_if(hardware.link.latency_seconds > 0, "link.latency");
  warn_if(hardware.system_cache.size_bytes > 0, "system_cache");
  for (const OffChipMemory& memory : hardware.off_chip)
    warn_if(memory.latency_seconds > 0, fmt::format("off_chip.{}.latency", memory.name));
  return all;
}

}  // namespace ledge::v1
