#include <memory>

#include "cli/commands.hpp"
#include "report/catalogue.hpp"

namespace ledge {

Command schema_command() {
  const auto format = std::make_shared<std::string>();
  const auto run = [format](Console& console) {
    console.out << schema_json(*format);
    return ExitStatus::done;
  };
  return {"schema",
          "Print the JSON Schema of a YAML format, for an editor",
          "ledge schema hardware > hardware.schema.json",
          {{"FORMAT", format.get(), "", "hardware, model, mapping or sweep"}},
          run};
}

}  // namespace ledge
