#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

namespace ledge {

struct Request;

enum class ExitStatus : int { done = 0, check_failed = 1, bad_input = 2, internal_error = 3, interrupted = 130 };

/// Results go to `out`; progress and warnings to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool out_is_terminal = false;
  bool err_is_terminal = false;
  std::function<bool()> cancelled;  ///< Set by a program that embeds ledge, and keeps its signals to itself.
};

/// A flag ("-c,--config") or a positional argument ("MODEL"), bound to its variable.
struct Option {
  std::string names;
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
  int most_values = 1;  ///< After one use of a flag whose target is a list; the flag may also be repeated.
};

/// One subcommand. It is plain data, so that only command_line.cpp pays for compiling the parser.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::function<ExitStatus(Console&)> run;  ///< Owns the variables that the options point to.
};

/// The positional models and the model and config flags. `values_a_flag` is 2 where a flag takes a pair.
std::vector<Option> request_options(Request& request, int values_a_flag = 1);
/// The config flags alone.
std::vector<Option> hardware_options(Request& request, int values_a_flag = 1);

void print_warnings(const std::vector<std::string>& warnings, Console& console);

/// Parses the arguments after the program's name, runs the command, and turns an error into a message.
ExitStatus run_command_line(const std::vector<std::string>& arguments, Console& console);

}  // namespace ledge
