#include "cli/engine_flags.hpp"

#include "report/engines.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void write_scalesim_reports(const Evaluation& evaluation, std::filesystem::path folder) {
  const Hardware& hardware = *evaluation.hardware;
  if (hardware.mapping != MappingPolicy::fixed_folds) {
    throw InputError("-p: SCALE-Sim's reports are of fixed folds; give a .cfg with -c, or --set mapping=fixed_folds");
  }
  if (hardware.run_name.find_first_of("/\\:") != std::string::npos || hardware.run_name == "..") {
    throw InputError("{}: run_name '{}' must be a plain folder name; put the path in -p", hardware.name,
                     hardware.run_name);
  }
  folder /= hardware.run_name;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError("{}: cannot be made ({}); choose another -p", folder.string(), error.message());
  for (const NamedReport& report : scalesim_reports(fold_reports(evaluation.program, hardware, evaluation.estimate))) {
    write_file(folder / report.file_name, report.text);
  }
}

}  // namespace

std::vector<Option> EngineFlags::options() {
  return {
      {"--trace", &trace, "FILE", "Run the SystemC engine, and write its timeline for ui.perfetto.dev"},
      {"-t,--topology", &topology, "FILE", "The same as MODEL, as SCALE-Sim names it"},
      {"-p,--reports", &report_folder, "FOLDER", "Write SCALE-Sim's three reports to FOLDER/run_name"},
      {"-l", &layout, "FILE", "SCALE-Sim's layout file, which is ignored"},
      {"-s", &save_traces, "Y|N", "SCALE-Sim's switch for address traces, which are never written"},
  };
}

Request EngineFlags::completed(Request request, Console& console) const {
  if (!topology.empty()) request.models.push_back(topology);
  if (!trace.empty()) request.engine = "systemc";
  if (!layout.empty()) print_warnings({"-l: data layouts are not modelled, so the file is ignored"}, console);
  if (same_name(save_traces, "Y"))
    print_warnings({"-s: address traces are not written; --trace writes a timeline"}, console);
  return request;
}

void EngineFlags::write_files(const Evaluation& evaluation, Console& console) const {
  if (!report_folder.empty()) write_scalesim_reports(evaluation, report_folder);
  if (trace.empty()) return;
  const Timeline timeline = record_timeline(evaluation.program, *evaluation.hardware);
  write_file(trace, trace_json(timeline, evaluation));
  if (!timeline.truncated) return;
  print_warnings(
      {fmt::format("{}: after {} spans it shows whole layers only", trace, format_count(Timeline::kMostSpans))},
      console);
}

}  // namespace ledge
