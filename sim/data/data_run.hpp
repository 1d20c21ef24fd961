// Runs a program on seeded tensors, which move through the bytes of its memories, and compares what comes out with an
// untiled reference.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "program/commands/stream.hpp"
#include "program/verify/violation.hpp"
#include "sim/machine/data_path.hpp"

namespace ledge::machine {

/// Why the whole program cannot run on data, as a sentence, unless it can. It takes about as long as compiling.
std::optional<std::string> why_no_data(const Program& program, const Hardware& hardware);

/// The program and the hardware must outlive it.
class DataRun {
 public:
  /// It runs the stages that `options` leaves in and that fit the limits; those of the `spare` steps only if they are
  /// cheap. What other steps would make, the host's too, is seeded. A block of repeats runs once.
  /// Throws InputError for a program whose buffers have no addresses.
  DataRun(const Program& program, const Hardware& hardware, StreamOptions options = {},
          const std::vector<bool>& spare = {});
  ~DataRun();

  /// For the `CommandStream`. A later inference may clear `first_inference`.
  const StreamOptions& stream_options() const;
  /// Steps that were too large to run, but for the spare ones.
  const std::vector<StepId>& left_out() const;

  /// All of off-chip memory, from address 0, with the seeded inputs and weights.
  std::vector<std::byte> initial_image() const;
  DataPath& data_path();

  /// After the last command: a `Fault::wrong_result` for each stage that made a wrong tensor out of right ones, with
  /// its first bad read. Tensors that stayed on chip were compared as their stages ended.
  std::vector<Violation> compare(std::span<const std::byte> off_chip);

  /// Runs the commands under `run_alone`, and compares. They default to the program's own.
  std::vector<Violation> run(const CommandSource& commands = {});

 private:
  class Path;
  std::unique_ptr<Path> path_;
};

}  // namespace ledge::machine
