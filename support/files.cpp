#include "support/files.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace ledge {

TextFile::TextFile(std::string name, std::string_view bytes) : name_(std::move(name)) {
  if (std::ssize(bytes) > limits::kTextFileBytes) {
    throw InputError("{}: is past the limit of {} bytes for a text file", name_, limits::kTextFileBytes);
  }
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError("{}: is not UTF-8 text (it may be UTF-16 or binary); save it as UTF-8", name_);
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  while (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  text_ = replace_all(replace_all(bytes, "\r\n", "\n"), "\xC2\xA0", " ");
  std::ranges::replace(text_, '\r', '\n');
}

TextFile TextFile::read(const std::filesystem::path& path) {
  return {path.string(), MappedFile(path, limits::kTextFileBytes).bytes()};
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  namespace fs = std::filesystem;
  std::error_code error;
  // A rename would replace a device or a link instead of writing to it.
  const fs::file_status status = fs::symlink_status(path, error);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path draft = in_place ? path : fs::path(path).concat(".partial");

  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  error = file ? std::error_code{} : std::error_code{errno, std::generic_category()};
  if (!error && !in_place) fs::rename(draft, path, error);
  if (!error) return;
  std::error_code ignored;
  if (!in_place) fs::remove(draft, ignored);
  throw InputError("{}: cannot be written ({}); choose another path", path.string(), error.message());
}

}  // namespace ledge
