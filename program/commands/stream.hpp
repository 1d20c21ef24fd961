// A program as the commands that run it.
#pragma once

#include <memory>

#include "program/commands/command.hpp"
#include "program/commands/off_chip_layout.hpp"
#include "program/commands/options.hpp"

namespace ledge::machine {

/// Makes each command only when it is asked for. A wait names only commands that came before it.
/// The program and the hardware must outlive the stream and its commands.
class CommandStream {
 public:
  CommandStream(const Program& program, const Hardware& hardware, StreamOptions options = {});
  ~CommandStream();

  /// Overwrites its argument with the next command, or returns false.
  bool next(Command& command);
  /// The same, for as long as the stream lives.
  CommandSource source() {
    return [this](Command& command) { return next(command); };
  }

  const OffChipLayout& layout() const;
  Bytes off_chip_bytes() const { return layout().bytes(); }

 private:
  class Maker;
  std::unique_ptr<Maker> maker_;
};

}  // namespace ledge::machine
