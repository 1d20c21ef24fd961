// A compiled model, for the SystemC component of <ledge/systemc.hpp>.
#pragma once

#include <ledge/ledge.hpp>

namespace ledge {
#if defined(LEDGE_OWN_SOURCE)
namespace v1 {
#else
inline namespace v1 {
#endif

/// The program of one result, laid out in a stretch of the platform's memory.
class LEDGE_API Workload {
 public:
  explicit Workload(const Result& result);
  Workload(const Workload&) = default;
  Workload& operator=(const Workload&) = default;

  /// How much memory it uses, from the base address on.
  std::int64_t memory_bytes() const;
  /// What that must hold before a run with data: seeded inputs and weights. Throws Error if it cannot carry data.
  std::vector<unsigned char> seeded_memory() const;
  /// The hardware's keys for which the platform's own memory stands in.
  std::vector<std::string> warnings() const;

 private:
  friend struct Handles;
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace v1
}  // namespace ledge
