#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "support/system.hpp"

namespace ledge {

enum class OutputKind : std::uint8_t {
  results,   ///< A page, a trace, a table or a waveform.
  rows,      ///< Results that grow in place, so that a run that is stopped can be resumed.
  hardware,  ///< May replace a hardware YAML file.
  mapping,   ///< May replace a mapping file.
  model,     ///< May replace a model.
};

/// The only way to write a user's file. Make one before the work starts: it refuses at once a path that is an input or
/// another output of this run, holds a model or a config of another kind, is being written by another run, or cannot
/// be written. The file is untouched until it is written, and keeps its mode. A link is followed.
class Output {
 public:
  /// "-" is the standard output. An empty path gives an Output that is false, and must not be written.
  explicit Output(std::string path, OutputKind kind = OutputKind::results);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  explicit operator bool() const { return !path_.empty(); }
  const std::string& path() const { return path_; }

  /// Replaces the whole file, or throws InputError and leaves what was there.
  void write(std::string_view content);
  /// The same in two steps, for content too large to hold: nothing that is streamed shows before `commit`.
  std::ostream& stream();
  void commit();

  /// For `OutputKind::rows`: cuts the file to its first `bytes`, after which each `append` goes straight to its end.
  void keep(std::int64_t bytes);
  void append(std::string_view text);

 private:
  friend class RunFiles;

  void lock(OutputKind kind);
  void drop_draft();
  [[noreturn]] void fail(std::error_code error, std::string_view remedy = "choose another path") const;

  std::string path_;
  std::filesystem::path target_;  ///< Absolute, with links followed. Empty for a device, a pipe or "-".
  std::filesystem::path draft_;   ///< Beside the target. Its lock also stands for a target that does not exist yet.
  std::optional<FileLock> target_lock_;
  std::optional<FileLock> draft_lock_;
  std::ofstream file_;
  std::ostream* stream_ = &file_;
  class RunFiles* run_ = nullptr;
};

/// What one run reads and writes. While it lives, every file that its thread reads is noted here, so no command has to
/// list its inputs, and it does not matter whether an Output is made before an input is read or after.
class RunFiles {
 public:
  explicit RunFiles(std::ostream& standard_output);
  RunFiles(const RunFiles&) = delete;
  RunFiles& operator=(const RunFiles&) = delete;
  ~RunFiles();

  /// The standard output, for a command's usual report. It goes nowhere once an Output has taken "-".
  std::ostream& report() { return report_; }
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }
  /// Says that `flag` asks for the standard output, so that "-" is refused. Does nothing outside a run.
  static void reserve_standard_output(std::string_view flag);
  /// Throws InputError if `path` is an output of this thread's run. MappedFile calls it; any other reader must.
  static void note_input(const std::filesystem::path& path);

 private:
  friend class Output;

  void check(const Output& output) const;

  std::ostream& standard_output_;
  std::ostream report_;
  std::string standard_output_user_;
  std::vector<std::filesystem::path> inputs_;
  std::vector<const Output*> outputs_;
  RunFiles* outer_;
};

}  // namespace ledge
