// Writes bash's completion for ledge to the file named, from the tables that the command line itself is parsed by.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "configs/load.hpp"
#include "models/model.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::string_view kScript = R"sh(# Completion for ledge.
_ledge() {{
  local word=$2 command=${{COMP_WORDS[1]}} flags= words=
  case $command in
{commands}  esac
  case $command:$3 in
{values}  esac
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{names} --help --version' -- "$word")
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$flags --help" -- "$word")
  else
    mapfile -t COMPREPLY < <(compgen -W "${{words/FILE/}}" -- "$word"; [[ $words != *FILE* ]] || compgen -f -- "$word")
  fi
}}
complete -o filenames -F _ledge ledge
)sh";

bool is_literal(std::string_view word) {
  return std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// The words that a value such as "PRESET|FILE" or "std|max" may be. FILE stands for any path.
std::string choices(std::string_view value_name) {
  std::string words;
  const auto add = [&words](std::string_view word) { words += fmt::format("{} ", word); };
  for (const std::string_view name : split(value_name, "|")) {
    const bool any_built_in = name == "NAME";
    if (name == "PRESET" || name == "CONFIG" || any_built_in) {
      for (const EmbeddedFile& file : preset_files()) add(file.name);
    }
    if (name == "MODEL" || any_built_in) {
      for (const EmbeddedFile& file : example_files()) add(file.name);
    }
    if (is_literal(name)) add(name);
    for (const std::string_view path : {"FILE", "FOLDER", "MODEL", "CONFIG", "CSV", "SHARD"}) {
      if (name == path) add("FILE");
    }
  }
  return words;
}

std::string completion_script() {
  std::vector<std::string> names;
  std::string commands;
  std::string values;
  for (const Command& command : all_commands()) {
    std::string flags;
    std::string operands;
    for (const Option& option : command.options) {
      if (!option.names.starts_with('-')) {
        operands += choices(option.names);
        continue;
      }
      for (const std::string_view flag : split(option.names, ",")) {
        flags += fmt::format("{} ", flag);
        if (option.value_name.empty()) continue;
        // As a flag's value, NAME is one that the user's file gives.
        const std::string words = option.value_name == "NAME" ? "" : choices(option.value_name);
        values += fmt::format("    {}:{}) words='{}' ;;\n", command.name, flag, words);
      }
    }
    names.push_back(command.name);
    commands += fmt::format("    {}) flags='{}' words='{}' ;;\n", command.name, flags, operands);
  }
  return fmt::format(kScript, fmt::arg("commands", commands), fmt::arg("values", values),
                     fmt::arg("names", fmt::join(names, " ")));
}

}  // namespace
}  // namespace ledge

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the build reports it.
  if (argc != 2) return 2;
  return (std::ofstream(argv[1]) << ledge::completion_script()).flush() ? 0 : 1;
}
