#include <memory>

#include "cli/commands.hpp"
#include "report/catalogue.hpp"

namespace ledge {

Command list_command() {
  const auto name = std::make_shared<std::string>();
  const auto run = [name](Console& console) {
    console.out << (name->empty() ? catalogue_text() : std::string(builtin_text(*name)));
    return ExitStatus::done;
  };
  return {"list",
          "List the built-in presets and example models",
          "ledge list text_reader > my_model.yaml",
          {{"NAME", name.get(), "", "Print the YAML of this one"}},
          run};
}

}  // namespace ledge
