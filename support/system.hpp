#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

// Everything that needs a system call.
namespace ledge {

/// A file's bytes. Pages that nobody looks at, such as weights, are never read.
class MappedFile {
 public:
  /// Throws InputError if it is no regular file, cannot be read, or is larger than `max_bytes`.
  MappedFile(const std::filesystem::path& path, std::int64_t max_bytes);

  std::string_view bytes() const { return {data_.get(), size_}; }

 private:
  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
};

bool is_terminal(std::FILE* stream);

/// What `work` returns, computed in a process of its own, so that several threads may use a library that is not
/// thread-safe. Where there is no fork, the calls take turns in this process.
std::string run_isolated(const std::function<std::string()>& work);

}  // namespace ledge
