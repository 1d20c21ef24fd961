#include "support/sparsity.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {

Sparsity parse_sparsity(std::string_view text) {
  constexpr std::int64_t kLargestBlock = 1024;
  if (same_name(trim(text), "dense") || same_name(trim(text), "none")) return {};
  const std::vector<std::string_view> parts = split(text, ":");
  const std::int64_t kept = parts.size() == 2 ? to_integer(parts[0]).value_or(0) : 0;
  const std::int64_t block = parts.size() == 2 ? to_integer(parts[1]).value_or(0) : 0;
  if (kept < 1 || kept > block || block > kLargestBlock) {
    throw InputError("'{}' is no sparsity; write N:M, such as 2:4, for N weights kept of each M, with M up to {}", text,
                     kLargestBlock);
  }
  return {static_cast<std::int32_t>(kept), static_cast<std::int32_t>(block)};
}

std::string to_string(Sparsity sparsity) {
  return sparsity.dense() ? "dense" : fmt::format("{}:{}", sparsity.kept, sparsity.block);
}

}  // namespace ledge
