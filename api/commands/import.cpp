#include "importers/timeloop/import.hpp"

#include <fstream>
#include <list>

#include "api/commands.hpp"
#include "report/import.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

namespace fs = std::filesystem;

struct NewFile {
  std::string_view name;
  const std::string& text;
  OutputKind kind;
};

/// Timeloop's own mapping is often called mapping.yaml too, and a user's hardware.yaml may be in the folder.
void refuse_foreign_file(const fs::path& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent) || fs::is_empty(path, absent)) return;
  std::string first_line;
  std::getline(std::ifstream(path), first_line);
  if (trim(first_line) == trim(kImportMark)) return;
  throw InputError("{}: no import wrote it, and it would be overwritten; choose another folder, or delete it first",
                   path.string());
}

}  // namespace

Outcome perform(const ImportTask& task, Session& session) {
  if (!same_name(task.tool, "timeloop") || task.files.empty()) {
    throw InputError("write `ledge import timeloop FILE... -o FOLDER`");
  }
  if (task.output.empty() || task.output == "-")
    throw InputError("name a folder for the files with -o, as in -o imported");
  std::vector<TextFile> inputs;
  for (const std::string& name : task.files) inputs.push_back(session.loader().text(name));
  const Imported imported = import_timeloop(inputs);

  const fs::path folder = task.output;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError("{}: cannot be made a folder ({}); choose another -o", task.output, error.message());

  // Each file is whole on the disk before any takes its place.
  std::list<Output> outputs;
  ImportReport report{.notes = imported.notes};
  for (const auto& [file, written] :
       {std::pair{NewFile{"hardware.yaml", imported.hardware, OutputKind::hardware}, &report.hardware},
        {NewFile{"model.yaml", imported.model, OutputKind::model}, &report.model},
        {NewFile{"mapping.yaml", imported.mapping, OutputKind::mapping}, &report.mapping}}) {
    if (file.text.empty()) continue;
    *written = (folder / file.name).lexically_normal().string();
    refuse_foreign_file(*written);
    if (!(outputs.emplace_back(*written, file.kind).stream() << file.text).flush()) {
      throw InputError("{}: cannot be written; check the disk, or choose another folder", *written);
    }
  }
  for (Output& output : outputs) output.commit();
  session.loader().warn(imported.notes);
  session.out() << (session.wants_json() ? import_json(report) : import_text(report));
  return {};
}

}  // namespace ledge
