#include "support/output.hpp"

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <utility>

#include "support/error.hpp"
#include "support/file_kind.hpp"

namespace ledge {
namespace {

namespace fs = std::filesystem;

thread_local RunFiles* current_run = nullptr;

class Discard final : public std::streambuf {
  int_type overflow(int_type character) override { return traits_type::not_eof(character); }
};

std::error_code last_error() { return {errno, std::generic_category()}; }

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return !a.empty() && (a == b || fs::equivalent(a, b, absent));
}

/// The regular file that writing to `path` would change or create. Empty for what must be written in place: a device,
/// a pipe, or a descriptor such as /dev/stdout, which is already open even if it leads to a regular file.
fs::path regular_target(fs::path path, std::error_code& error) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks; ++links) {
    path = fs::absolute(path, error);
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error || folder.string().starts_with("/proc/") || folder == "/dev/fd") return {};
    path = folder / path.filename();
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(path, absent);
    if (fs::is_directory(status)) error = std::make_error_code(std::errc::is_a_directory);
    if (!fs::is_symlink(status)) return !fs::exists(status) || fs::is_regular_file(status) ? path : fs::path();
    path = folder / fs::read_symlink(path, error);
  }
  error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return {};
}

bool may_replace(OutputKind output, FileKind file) {
  return file == FileKind::other || (file == FileKind::hardware && output == OutputKind::hardware) ||
         (file == FileKind::mapping && output == OutputKind::mapping) ||
         (file == FileKind::model && output == OutputKind::model);
}

[[noreturn]] void refuse_input(const Output& output) {
  throw InputError("{}: is an input of this run, and would be overwritten; choose another path", output.path());
}

}  // namespace

Output::Output(std::string path, OutputKind kind) : path_(std::move(path)) {
  if (path_.empty()) return;
  if (path_ == "-") {
    RunFiles::reserve_standard_output("-");
    stream_ = current_run != nullptr ? &current_run->standard_output_ : &std::cout;
    static Discard nowhere;
    if (current_run != nullptr) current_run->report_.rdbuf(&nowhere);
    return;
  }
  std::error_code error;
  target_ = regular_target(path_, error);
  if (error) fail(error);
  if (target_.empty()) return;
  if (current_run != nullptr) current_run->check(*this);
  if (const FileKind held = kind_of_file(target_); !may_replace(kind, held)) {
    throw InputError("{}: is {}, and would be overwritten; choose another path, or delete it first", path_,
                     describe(held));
  }
  lock(kind);
  run_ = current_run;
  if (run_ != nullptr) run_->outputs_.push_back(this);
}

Output::~Output() {
  if (run_ != nullptr) std::erase(run_->outputs_, this);
  file_.close();
  drop_draft();
}

void Output::lock(OutputKind kind) {
  draft_ = target_.parent_path() / ('.' + target_.filename().string() + ".ledge-draft");
  std::error_code error = draft_lock_.emplace(draft_).error();
  if (error) draft_lock_.reset();
  std::error_code absent;
  // Rows need no draft, so their file may stand in a folder that cannot be written.
  const bool needs_no_draft = kind == OutputKind::rows && error == std::errc::permission_denied;
  if (fs::exists(target_, absent) && (!error || needs_no_draft)) error = target_lock_.emplace(target_).error();
  if (!error) return;
  drop_draft();
  fail(error);
}

void Output::drop_draft() {
  std::error_code ignored;
  if (draft_lock_) fs::remove(draft_, ignored);
  draft_lock_.reset();
}

void Output::fail(std::error_code error, std::string_view remedy) const {
  if (error == std::errc::operation_would_block) {
    throw InputError("{}: another run is writing it; wait for that one, or choose another path", path_);
  }
  throw InputError("{}: cannot be written ({}); {}", path_, error.message(), remedy);
}

void Output::write(std::string_view content) {
  stream() << content;
  commit();
}

std::ostream& Output::stream() {
  if (stream_ != &file_ || file_.is_open()) return *stream_;
  file_.open(target_.empty() ? fs::path(path_) : draft_, std::ios::binary);
  if (!file_) fail(last_error());
  if (target_lock_) copy_owner_and_mode(target_, draft_);
  return file_;
}

void Output::commit() {
  stream().flush();
  if (file_.is_open()) file_.close();
  if (!*stream_) fail(last_error());
  if (target_.empty()) return;
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) fail(error);
  draft_lock_.reset();
  target_lock_.reset();
}

void Output::keep(std::int64_t bytes) {
  if (stream_ != &file_) return;
  if (!target_.empty()) {
    std::error_code error = target_lock_ ? std::error_code() : target_lock_.emplace(target_).error();
    if (!error) fs::resize_file(target_, bytes, error);
    if (error) fail(error);
    drop_draft();
  }
  file_.rdbuf()->pubsetbuf(nullptr, 0);  // A buffer would flush in the middle of a row.
  file_.open(path_, std::ios::binary | std::ios::app);
  if (!file_) fail(last_error());
}

void Output::append(std::string_view text) {
  if (!stream_->write(text.data(), std::ssize(text)).flush()) fail(last_error(), "check the disk, then add --resume");
}

RunFiles::RunFiles(std::ostream& standard_output)
    : standard_output_(standard_output), report_(standard_output.rdbuf()), outer_(std::exchange(current_run, this)) {}

RunFiles::~RunFiles() { current_run = outer_; }

void RunFiles::reserve_standard_output(std::string_view flag) {
  if (current_run == nullptr) return;
  std::string& user = current_run->standard_output_user_;
  if (!user.empty()) throw InputError("{} and {} both write to the standard output; name a file for one", user, flag);
  user = flag;
}

void RunFiles::note_input(const fs::path& path) {
  if (current_run == nullptr) return;
  for (const Output* output : current_run->outputs_) {
    if (same_file(output->target_, path)) refuse_input(*output);
  }
  current_run->inputs_.push_back(path);
}

void RunFiles::check(const Output& output) const {
  if (std::ranges::any_of(inputs_, [&](const fs::path& input) { return same_file(output.target_, input); })) {
    refuse_input(output);
  }
  for (const Output* other : outputs_) {
    if (same_file(output.target_, other->target_)) {
      throw InputError("{} and {} are one file; give each output its own", other->path(), output.path());
    }
  }
}

}  // namespace ledge
