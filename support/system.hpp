#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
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

}  // namespace ledge
