// <ledge/systemc.hpp> needs this. Only the registers are public.
#pragma once

#include <ledge/detail/machine.hpp>
#include <ledge/workload.hpp>

/// The byte offsets of the accelerator's 32-bit registers, and their bits.
namespace ledge::registers {

inline constexpr std::uint32_t kControl = 0x00;  ///< Reads as 0.
inline constexpr std::uint32_t kStart = 1;
inline constexpr std::uint32_t kWithData = 2;
inline constexpr std::uint32_t kStatus = 0x04;
inline constexpr std::uint32_t kBusy = 1;
inline constexpr std::uint32_t kDone = 2;         ///< The interrupt follows it. Writing it clears it, as does a start.
inline constexpr std::uint32_t kBusError = 4;     ///< A transaction of the last run failed.
inline constexpr std::uint32_t kWorkload = 0x08;  ///< An index into those that the accelerator was given.
inline constexpr std::uint32_t kBaseLow = 0x10;
inline constexpr std::uint32_t kBaseHigh = 0x14;
inline constexpr std::uint32_t kCyclesLow = 0x18;  ///< Of the last run. Read only.
inline constexpr std::uint32_t kCyclesHigh = 0x1c;

}  // namespace ledge::registers

namespace ledge::machine {

/// The accelerator's registers, and the inferences that they start.
class LEDGE_API Device {
 public:
  /// Throws Error unless there are workloads, all compiled for one hardware.
  explicit Device(std::vector<v1::Workload> workloads);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  std::int64_t cores() const;
  double clock_hz() const;
  std::uint64_t base_address() const;
  bool interrupt() const;

  /// Nothing, where there is no register.
  std::optional<std::uint32_t> read(std::uint64_t offset) const;
  /// Returns the chip if this starts an inference. Throws Error if the write is refused.
  std::unique_ptr<Chip> write(std::uint64_t offset, std::uint32_t value, Bus& bus);
  void finish(Cycles cycles, bool bus_error);

  /// As `Accelerator::check`.
  std::vector<std::string> check(const unsigned char* memory) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ledge::machine
