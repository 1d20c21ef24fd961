#include <algorithm>

#include "models/edgetpu/compiled_model.hpp"

namespace ledge {

Bytes selection_matrix_bytes(std::string_view parameters) {
  constexpr std::size_t kLine = 64;
  constexpr Bytes kShortestRun = 256;  // Shorter ones turn up among biases.
  constexpr unsigned kAllButSign = 0x7FU;
  Bytes total = 0;
  Bytes run = 0;
  std::int64_t ones = 0;
  const auto close_run = [&] {
    if (run >= kShortestRun && ones > 1) total += run;
    run = ones = 0;
  };
  for (std::size_t start = 0; start < parameters.size(); start += kLine) {
    const std::string_view line = parameters.substr(start, kLine);
    const auto value = [](char byte) { return static_cast<unsigned char>(byte) & kAllButSign; };
    if (std::ranges::any_of(line, [&](char byte) { return value(byte) > 1; })) {
      close_run();
      continue;
    }
    run += std::ssize(line);
    ones += std::ranges::count(line, 1U, value);
  }
  close_run();
  return total;
}

}  // namespace ledge
