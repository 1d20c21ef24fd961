#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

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

/// An advisory lock on a file, which is created if need be. It excludes other threads as well as other processes, and
/// ends with its process. On a file system without locks it excludes nobody.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// `operation_would_block` if another holds the lock, or why the file cannot be opened for writing.
  std::error_code error() const { return error_; }

 private:
  int descriptor_ = -1;
  std::error_code error_;
};

/// Copies what this user is allowed to, and ignores the rest.
void copy_owner_and_mode(const std::filesystem::path& from, const std::filesystem::path& to);

bool is_terminal(std::FILE* stream);

/// What `work` returns, computed in a process of its own, so that several threads may use a library that is not
/// thread-safe. Where there is no fork, the calls take turns in this process. Once `cancelled`, it ends that process
/// and returns nothing.
std::string run_isolated(const std::function<std::string()>& work, const std::function<bool()>& cancelled = {});

}  // namespace ledge
