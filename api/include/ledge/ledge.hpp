// ledge for other programs. This header is the whole of its public C++ surface.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#if defined(_WIN32)
#define LEDGE_API
#else
#define LEDGE_API [[gnu::visibility("default")]]
#endif

namespace ledge {
inline namespace v1 {

/// Bad input. The message names the file, the place and the remedy.
class LEDGE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Prediction {
  std::int64_t macs = 0;
  std::int64_t host_operators = 0;
  std::int64_t cached_parameter_bytes = 0;
  std::int64_t streamed_parameter_bytes = 0;
  std::int64_t spill_bytes = 0;
  std::int64_t compiled_file_bytes = 0;
  std::int64_t total_cycles = 0;
  double first_latency_ms = 0;
  double steady_latency_ms = 0;
  std::string json;  ///< All of `ledge estimate --json`.
};

/// `ledge estimate MODEL FLAGS...`, as in predict("model.tflite", {"--width", "801"}). Throws Error.
LEDGE_API Prediction predict(const std::string& model, const std::vector<std::string>& flags = {});

struct Output {
  int status = 0;  ///< 0 done, 1 a check failed, 2 bad input, 3 a fault in ledge, 130 cancelled.
  std::string out;
  std::string err;
};

/// Runs any ledge command in this process, as in run({"sweep", "model.tflite", "--width", "32:5000", "--json"}).
/// A sweep asks `cancelled` from its threads, and stops once it is true.
LEDGE_API Output run(const std::vector<std::string>& arguments, const std::function<bool()>& cancelled = {});

}  // namespace v1
}  // namespace ledge
