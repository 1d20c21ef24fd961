#include "support/system.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>

#include "support/error.hpp"
#include "support/output.hpp"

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
  RunFiles::note_input(path);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("{}: cannot be read ({}); give the path of a file", path.string(), error.message());
  if (size > static_cast<std::uintmax_t>(max_bytes)) {
    throw InputError("{}: {} bytes is past the limit of {} for this kind of file", path.string(), size, max_bytes);
  }
  size_ = static_cast<std::size_t>(size);
  if (size_ == 0) return;
  std::FILE* const file = std::fopen(path.string().c_str(), "rb");
  if (file != nullptr) data_ = map_bytes(file, size_);
  error.assign(errno, std::generic_category());
  if (file != nullptr) std::fclose(file);
  if (!data_) throw InputError("{}: cannot be read ({})", path.string(), error.message());
}

#ifdef _WIN32
FileLock::FileLock(const std::filesystem::path& path) {
  if (!std::ofstream(path, std::ios::app)) error_.assign(errno, std::generic_category());
}

FileLock::~FileLock() = default;
#else
FileLock::FileLock(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) {
  if (descriptor_ < 0 || (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
    error_.assign(errno, std::generic_category());
    return;
  }
  // Its last holder may have renamed or removed the file between the two calls above.
  struct stat locked {};
  struct stat named {};
  if (fstat(descriptor_, &locked) != 0 || stat(path.c_str(), &named) != 0 || locked.st_ino != named.st_ino) {
    error_ = std::make_error_code(std::errc::operation_would_block);
  }
}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  flock(descriptor_, LOCK_UN);  // Closing is not enough while a forked worker has a copy of the descriptor.
  close(descriptor_);
}
#endif

void copy_owner_and_mode(const std::filesystem::path& from, const std::filesystem::path& to) {
#ifndef _WIN32
  struct stat old {};
  if (stat(from.c_str(), &old) == 0 && chown(to.c_str(), old.st_uid, old.st_gid) != 0) {
    [[maybe_unused]] const int group_only = chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid);
  }
#endif
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(from, error);
  if (!error) std::filesystem::permissions(to, status.permissions(), error);
}

bool is_terminal(std::FILE* stream) {
#ifdef _WIN32
  return _isatty(_fileno(stream)) != 0;
#else
  return isatty(fileno(stream)) != 0;
#endif
}

std::string run_isolated(const std::function<std::string()>& work,
                         [[maybe_unused]] const std::function<bool()>& cancelled) {
  static std::mutex turn;
  std::unique_lock lock(turn);
#ifdef _WIN32
  return work();
#else
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGINT, SIG_IGN);  // The parent decides what an interrupt means.
    close(ends[0]);
    try {
      const std::string result = work();
      std::FILE* const out = fdopen(ends[1], "wb");
      _exit(std::fwrite(result.data(), 1, result.size(), out) == result.size() && std::fflush(out) == 0 ? 0 : 1);
    } catch (...) {
      _exit(1);
    }
  }
  close(ends[1]);  // Before the next fork, or that child would hold this pipe open.
  lock.unlock();
  std::string result;
  std::array<char, 4096> block{};
  bool killed = false;
  while (child > 0) {
    killed = cancelled && cancelled() && kill(child, SIGKILL) == 0;
    if (killed) break;
    constexpr int kPatienceMs = 50;
    pollfd readable{ends[0], POLLIN};
    if (poll(&readable, 1, kPatienceMs) <= 0) continue;
    const ssize_t count = read(ends[0], block.data(), block.size());
    if (count <= 0) break;
    result.append(block.data(), count);
  }
  close(ends[0]);
  int status = 1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (killed) return {};
  if (status != 0) throw std::runtime_error("a worker process failed");
  return result;
#endif
}

}  // namespace ledge
