#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ledge {

/// N:M structured sparsity: of each `block` weights along the reduction, at most `kept` are not zero.
struct Sparsity {
  std::int32_t kept = 1;
  std::int32_t block = 1;

  bool dense() const { return kept == block; }
  double density() const { return static_cast<double>(kept) / block; }

  bool operator==(const Sparsity&) const = default;
};

/// Reads "2:4", or "dense". Throws InputError.
Sparsity parse_sparsity(std::string_view text);
std::string to_string(Sparsity sparsity);

}  // namespace ledge
