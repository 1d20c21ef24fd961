#pragma once

#include <cstdint>

namespace ledge {

/// Which keys each row of an attention's scores sees. Row r is new token r % `tokens`, and the new tokens are the last
/// of the keys. A token sees its own key and those before it.
struct Mask {
  std::int64_t tokens = 0;  ///< 0 is no mask.
  std::int64_t window = 0;  ///< The most keys that a token sees, its own included; 0 is no limit.

  bool operator==(const Mask&) const = default;
};

}  // namespace ledge
