#include "importers/timeloop/import.hpp"

#include "configs/load.hpp"
#include "importers/timeloop/write.hpp"
#include "models/yaml/reader.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

using namespace timeloop;

/// A design may be past one of ledge's limits, which is better said now than when it is run.
template <typename Read>
void read_back(const std::string& yaml, const YamlNode* source, Read read) {
  if (yaml.empty()) return;
  try {
    read(TextFile("its import", yaml));
  } catch (const InputError& error) {
    source->fail(fmt::format("ledge cannot take it ({})", error.what()));
  }
}

std::string comment_of(const Notes& notes) {
  std::string text = notes.all().empty() ? "" : "# Where it differs from Timeloop's files:\n";
  for (const std::string& note : notes.all()) text += "# - " + printable(note) + '\n';
  return text;
}

}  // namespace

Imported import_timeloop(std::span<const TextFile> files) {
  std::vector<YamlNode> roots;
  for (const TextFile& file : files) roots.push_back(parse_input(file));
  Notes notes;
  const Sections sections = find_sections(roots, notes);
  const std::optional<Problem> problem = read_problem(sections, notes);

  Imported imported;
  if (problem) imported.model = sections.instances.back()->located([&] { return model_yaml(*problem); });
  read_back(imported.model, problem ? sections.instances.back() : nullptr, read_yaml_model);
  if (sections.architecture != nullptr) {
    const Architecture architecture = read_architecture(sections, notes);
    const Uses uses = read_directives(sections, architecture, problem, notes);
    Layout layout = lay_out(architecture, uses, problem.value_or(usual_problem()), notes);
    name_memories(layout, notes);
    imported.hardware = hardware_yaml(layout, notes);
    if (problem && uses.mapped) imported.mapping = mapping_yaml(layout, *problem);
  } else if (sections.mapping != nullptr) {
    notes.add(*sections.mapping, "the mapping is left out: it needs its architecture");
  }
  read_back(imported.hardware, sections.architecture, [](const TextFile& file) { parse_hardware(file); });

  if (imported.hardware.empty() && imported.model.empty()) {
    std::string message = "nothing to import; give Timeloop's files with 'architecture:' or 'problem:' in them";
    for (const std::string& note : notes.all()) message += "\n  " + printable(note);
    throw InputError("{}: {}", files.size() == 1 ? files.front().name() : fmt::format("{} files", files.size()),
                     message);
  }
  (imported.hardware.empty() ? imported.model : imported.hardware).insert(0, comment_of(notes));
  for (std::string* const yaml : {&imported.hardware, &imported.model, &imported.mapping}) {
    if (!yaml->empty()) yaml->insert(0, kImportMark);
  }
  imported.notes = notes.all();
  return imported;
}

}  // namespace ledge
