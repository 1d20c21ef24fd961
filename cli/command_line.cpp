#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/command.hpp"
#include "cli/console_watch.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void bind(CLI::App& app, const Option& option, bool& json) {
  if (std::holds_alternative<Option::Json>(option.target)) {
    app.add_flag(option.names, json, option.help);
  } else if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.names, **flag, option.help);
  } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    app.add_option(option.names, **text, option.help)->type_name(option.value_name);
  } else {
    auto* const values = std::get<std::vector<std::string>*>(option.target);
    CLI::Option* const bound = app.add_option(option.names, *values, option.help)->option_text(option.value_name + ' ');
    // By default a flag that takes a list would also take the MODEL that follows its value.
    if (bound->nonpositional()) bound->allow_extra_args(false)->type_size(1, option.most_values);
  }
}

/// A message may hold a command on lines of its own.
void print_error(std::string_view message, const Console& console) {
  console.err << "ledge: ";
  for (const std::string_view line : split(message, "\n")) console.err << printable(line) << '\n';
}

Status run_command(const Command& command, ReportFormat format, const Console& console) {
  Session session(console.out, console.err, format);
  session.cancelled = console.cancelled;
  session.loader().on_warning = [&console](const std::string& warning) {
    console.err << "ledge: warning: " << printable(warning) << '\n';
  };
  if (console.prepare) console.prepare(session);
  const ConsoleWatch watch(session, console);
  const Outcome outcome = command.run(session, console);
  console.out.setstate(session.out().rdstate());
  for (const std::string& message : outcome.messages) print_error(message, console);
  return outcome.status;
}

Status parse_and_run(const std::vector<std::string>& arguments, const Console& console) {
  CLI::App app("ledge predicts what a neural network costs on an accelerator, and says why.", "ledge");
  app.set_version_flag("--version", "ledge " LEDGE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);
  const std::vector<Command> commands = all_commands();
  std::vector<std::string_view> names;
  bool json = false;
  for (const Command& command : commands) {
    CLI::App* const sub = app.add_subcommand(command.name, command.summary)->footer("Example:\n  " + command.example);
    names.push_back(command.name);
    // Binding the flags of every command would take longer than an estimate does.
    if (std::ranges::count(arguments, command.name) == 0) continue;
    for (const Option& option : command.options) bind(*sub, option, json);
  }
  app.footer("`ledge COMMAND --help` gives its flags and an example. To start, try `ledge estimate mobilenet_v2`.");

  if (arguments.empty()) {
    console.err << app.help();
    return Status::bad_input;
  }
  const std::size_t chosen = arguments[0].starts_with('-') ? 0 : choose_name("command", arguments[0], names);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request, console.out, console.err);
    return Status::done;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see `ledge {}--help`", error.what(), app.get_subcommands().empty() ? "" : arguments[0] + ' ');
  }
  if (!app.got_subcommand(commands[chosen].name)) throw InputError("name a command first; see `ledge --help`");
  // For `--width 800 --width 801`, CLI11 pads the first use of the flag to a pair with an empty value.
  for (const Option& option : commands[chosen].options) {
    if (option.most_values > 1) std::erase(*std::get<std::vector<std::string>*>(option.target), "");
  }
  return run_command(commands[chosen], json ? ReportFormat::json : ReportFormat::text, console);
}

}  // namespace

int exit_code_of(const std::function<Status()>& work, const Console& console) {
  try {
    const Status status = work();
    if (!console.out.flush()) throw InputError("the output could not be written; check the disk or the pipe");
    return static_cast<int>(status);
  } catch (const InputError& error) {
    print_error(error.what(), console);
    return static_cast<int>(Status::bad_input);
  } catch (const Interrupted& interruption) {
    print_error(interruption.what(), console);
    return static_cast<int>(Status::interrupted);
  } catch (const std::exception& error) {
    console.err << "ledge: internal error, please report it: " << printable(error.what()) << '\n';
    return static_cast<int>(Status::internal_error);
  }
}

int run_command_line(const std::vector<std::string>& arguments, const Console& console) {
  return exit_code_of([&] { return parse_and_run(arguments, console); }, console);
}

}  // namespace ledge
