#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ledge {

/// Bad input or usage. The message names the file, the place and the remedy; the command exits with 2.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace ledge
