#include "support/system.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <system_error>

#include "support/error.hpp"

namespace ledge {
namespace {

/// Null on failure.
std::shared_ptr<const char> map_bytes(std::FILE* file, std::size_t size) {
#ifdef _WIN32
  const auto copy = std::make_shared<char[]>(size);
  if (std::fread(copy.get(), 1, size, file) != size) return nullptr;
  return {copy, copy.get()};
#else
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (start == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
  return {static_cast<const char*>(start), [start, size](const char*) { munmap(start, size); }};
#endif
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path, std::int64_t max_bytes) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) throw InputError("{}: cannot be read ({}); give the path of a file", path.string(), error.message());
  if (size_ > static_cast<std::size_t>(max_bytes)) {
    throw InputError("{}: {} bytes is past the limit of {} for this kind of file", path.string(), size_, max_bytes);
  }
  if (size_ == 0) return;
  std::FILE* const file = std::fopen(path.string().c_str(), "rb");
  if (file != nullptr) data_ = map_bytes(file, size_);
  error.assign(errno, std::generic_category());
  if (file != nullptr) std::fclose(file);
  if (!data_) throw InputError("{}: cannot be read ({})", path.string(), error.message());
}

bool is_terminal(std::FILE* stream) {
#ifdef _WIN32
  return _isatty(_fileno(stream)) != 0;
#else
  return isatty(fileno(stream)) != 0;
#endif
}

}  // namespace ledge
