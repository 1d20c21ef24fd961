#include "importers/timeloop/sections.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

using Kind = YamlNode::Kind;
using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view name, Names names) {
  return find_name(name, {names.begin(), names.size()}).has_value();
}

/// Directives stand in a list, which later versions put under `targets`.
const YamlNode* directives_in(const YamlNode* node) {
  return node != nullptr && node->kind == Kind::map ? find_any(*node, {"targets"}) : node;
}

/// Whether any list or value below says more than a version.
bool has_content(const YamlNode& node) {
  if (node.kind == Kind::scalar) return !is_one_of(node.key, {"version", "name"}) && !is_empty(&node);
  return std::ranges::any_of(node.children, has_content);
}

class SectionFinder {
 public:
  explicit SectionFinder(Notes& notes) : notes_(notes) {}

  void add(const YamlNode& section) {
    const std::string& key = section.key;
    if (is_empty(&section)) return;
    if (is_one_of(key, {"architecture", "arch"})) {
      sections.architecture = &section;
      add_constraints(section.find("constraints"));
    } else if (is_one_of(key, {"problem"})) {
      add_problem(section);
    } else if (is_one_of(key, {"shape"})) {
      sections.shape = &section;
    } else if (is_one_of(key, {"mapping"})) {
      const YamlNode* const list =
          section.kind == Kind::map && section.find("type") ? &section : directives_in(&section);
      if (!is_empty(list)) sections.mapping = list;
    } else if (is_one_of(key,
                         {"constraints", "architecture_constraints", "arch_constraints", "mapspace_constraints"})) {
      add_constraints(&section);
    } else if (is_one_of(key, {"mapspace"})) {
      const YamlNode* const chosen = section.find("constraints");
      const bool named = chosen != nullptr && chosen->kind == Kind::scalar;
      add_constraints(named ? section.find("constraints_" + chosen->scalar) : chosen);
      add_constraints(section.find("targets"));
    } else if (is_one_of(key, {"variables"})) {
      if (!section.entries().empty()) sections.variables.push_back(&section);
    } else if (has_content(section)) {
      leave_out(section);
    }
  }

  Sections sections;

 private:
  void add_problem(const YamlNode& problem) {
    if (const YamlNode* const shape = find_any(problem, {"shape"})) {
      if (sections.shape != nullptr) sections.instances.clear();
      sections.shape = shape;
    }
    const YamlNode* const instance = find_any(problem, {"instance"});
    if (instance != nullptr || std::ranges::any_of(problem.entries(), [](const YamlNode& entry) {
          return !is_one_of(entry.key, {"shape", "version", "instance"});
        })) {
      sections.instances.push_back(instance != nullptr ? instance : &problem);
    }
  }

  void add_constraints(const YamlNode* node) {
    const YamlNode* const list = directives_in(node);
    if (list == nullptr) return;
    for (const YamlNode& directive : list->items()) sections.constraints.push_back(&directive);
  }

  void leave_out(const YamlNode& section) {
    const std::string& key = section.key;
    if (is_one_of(key, {"dumped_by_timeloop_front_end", "globals", "model", "processors", "version"})) return;
    std::string_view why = "it is no part of an architecture, a problem or a mapping";
    if (is_one_of(key, {"compound_components", "components", "ERT", "ART"})) {
      why = "ledge prices energy and area with the hardware's own 'technology' keys";
    } else if (is_one_of(key, {"mapper"})) {
      why = "ledge has a search of its own; see --objective";
    } else if (is_one_of(key, {"sparse_optimizations"})) {
      why = "every operand is priced as dense; for N:M weights, see the 'sparsity' keys";
    }
    notes_.add(section, "'{}' is left out: {}", key, why);
  }

  Notes& notes_;
};

}  // namespace

void Notes::add(std::string note) {
  constexpr std::size_t kMostNotes = 100;
  if (notes_.size() > kMostNotes || std::ranges::count(notes_, note) > 0) return;
  notes_.push_back(notes_.size() < kMostNotes ? std::move(note) : "more is left out than can be listed");
}

YamlNode parse_input(const TextFile& file) {
  if (file.name().ends_with(".cfg")) {
    throw InputError("{}: libconfig files are not read; write the same keys as YAML", file.name());
  }
  int number = 0;
  for (const std::string_view line : split(file.text(), "\n")) {
    ++number;
    const std::string_view code = line.substr(0, line.find('#'));
    const auto has = [&](std::string_view mark) { return code.find(mark) != std::string_view::npos; };
    if (!has("{{") && !has("{%") && !has("!include")) continue;
    throw InputError(
        "{}:{}: {}; give the parsed-processed-input.yaml that Timeloop writes from it", file.name(), number,
        has("!include") ? "ledge does not follow !include" : "this is a Jinja template, which ledge does not fill in");
  }
  YamlNode root = parse_foreign_yaml(file);
  if (root.kind == Kind::scalar || root.kind == Kind::list) {
    root.fail("expected Timeloop's YAML, with 'architecture:', 'problem:' or 'mapping:' at the start of a line");
  }
  return root;
}

Sections find_sections(std::span<const YamlNode> roots, Notes& notes) {
  SectionFinder finder(notes);
  for (const YamlNode& root : roots) {
    for (const YamlNode& section : root.entries()) finder.add(section);
  }
  return std::move(finder.sections);
}

const YamlNode* find_any(const YamlNode& map, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const YamlNode* const entry = map.find(name);
    if (entry != nullptr && entry->kind != Kind::null && entry->scalar != "None") return entry;
  }
  return nullptr;
}

bool is_empty(const YamlNode* node) {
  if (node == nullptr) return true;
  return node->kind == Kind::scalar ? is_one_of(node->scalar, {"false", "none", ""}) : node->children.empty();
}

}  // namespace ledge::timeloop
