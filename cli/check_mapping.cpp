#include "cli/check_mapping.hpp"

#include "report/mapping.hpp"
#include "sweeps/request.hpp"

namespace ledge {

ExitStatus run_check_mapping(const Request& request, const std::string& path, bool json, Console& console) {
  const Hardware hardware = request.single_hardware();
  print_warnings(hardware.warnings, console);
  const Model model = request.single_model();
  print_warnings(model.graph().warnings, console);
  const MappingCheck check =
      check_mapping(model, request.single_size(), hardware, request.run_options(), TextFile::read(path));
  console.out << (json ? mapping_check_json(check) : mapping_check_text(check));
  return check.valid() ? ExitStatus::done : ExitStatus::check_failed;
}

}  // namespace ledge
