#include "cli/commands.hpp"
#include "report/vendor.hpp"

namespace ledge {
namespace {

struct InspectFlags {
  std::string file;
  Request request;
  bool json = false;
};

ExitStatus run_inspect(const InspectFlags& flags, Console& console) {
  if (flags.file.empty()) throw InputError("name a compiled file, as in `ledge inspect model_edgetpu.tflite`");
  const Hardware hardware = flags.request.single_hardware();
  const CompiledModel compiled = load_compiled_model(flags.file);
  console.out << (flags.json ? inspection_json : inspection_text)(compiled, link_time(compiled, hardware), hardware);
  return ExitStatus::done;
}

}  // namespace

Command inspect_command() {
  const auto flags = std::make_shared<InspectFlags>();
  std::vector<Option> options = hardware_options(flags->request);
  options.insert(options.begin(), {"FILE", &flags->file, "", "A file that edgetpu_compiler wrote"});
  options.push_back({"--json", &flags->json, "", "Print JSON"});
  return {"inspect", "Show what the vendor's compiler decided, and the link time it implies",
          "ledge inspect model_edgetpu.tflite --config coral-usb2", std::move(options),
          [flags](Console& console) { return run_inspect(*flags, console); }};
}

}  // namespace ledge
