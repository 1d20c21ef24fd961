#include "importers/timeloop/directives.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

/// A loop's trips, and those that it makes when every loop around it is on its last.
struct Trips {
  std::int64_t usual = 1;
  std::int64_t last = 1;
};

struct Loops {
  std::map<std::size_t, Trips> factors;  ///< By dimension.
  std::vector<std::size_t> permutation;  ///< Innermost first.
  std::optional<std::int64_t> split;     ///< How many of `permutation` lie along X.
  bool given = false;
};

struct Said {
  Loops temporal;
  Loops spatial;
  ByOperand<std::optional<bool>> keeps;
};

/// The words of a list, or its one text.
std::string text_of(const YamlNode& node) {
  std::string text;
  for (const YamlNode& item : node.items()) text += item.text().substr(0, item.text().find('#')) + ' ';
  return text;
}

/// Takes from the start of `text` the characters that pass `test`.
template <typename Test>
std::string_view take(std::string_view& text, Test test) {
  const auto end = std::ranges::find_if_not(text, [&](char c) { return test(static_cast<unsigned char>(c)); });
  const std::string_view taken = text.substr(0, end - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

bool is_letter(unsigned char c) { return std::isalpha(c) != 0; }
bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }
bool is_separator(unsigned char c) { return std::isspace(c) != 0 || c == ','; }

/// Adds up directives. A constraint that names something unknown is passed over; a mapping is refused.
class Collector {
 public:
  Collector(const Architecture& architecture, const Problem& problem, Notes& notes)
      : said(architecture.levels.size()), architecture_(architecture), problem_(problem), notes_(notes) {}

  void add(const YamlNode& node) {
    const bool of_whole_chip = !is_mapping && node.find("target") == nullptr;
    if (of_whole_chip) return notes_.add(node, "a constraint without a 'target' is left out");
    add(node, node.at("target").text(), node.at("type").text());
  }

  void add(const YamlNode& node, const std::string& target, std::string_view type) {
    const bool spatial = same_name(type, "spatial");
    const bool loops = spatial || same_name(type, "temporal");
    if (!loops && !same_name(type, "datatype") && !same_name(type, "bypass") && !same_name(type, "dataspace")) {
      if (is_mapping && !same_name(type, "skew")) {
        node.fail(fmt::format("'{}' is no type of directive; write temporal, spatial or dataspace", type));
      }
      if (!is_empty(&node)) notes_.add(node, "the {} of '{}' is left out", type, target);
      return;
    }
    const std::optional<std::size_t> level = find_level(node, target, spatial);
    if (!level) return;
    for (const std::string_view key :
         {"no_reuse", "no_temporal_reuse", "no_multicast_no_reduction", "no_coalesce", "rmw_first_update"}) {
      if (!is_empty(node.find(key)))
        notes_.add(node, "'{}' at '{}' is left out, so its counts will differ", key, target);
    }
    if (loops) return read_loops(node, spatial ? said[*level].spatial : said[*level].temporal);
    read_keeps(node, said[*level].keeps);
  }

  std::vector<Said> said;
  bool is_mapping = false;

 private:
  void unknown(const YamlNode& node, std::string_view what, std::string_view name,
               std::span<const std::string_view> known) const {
    if (is_mapping) node.fail(fmt::format("there is no {} '{:.80}'; write one of {}", what, name, join(known)));
    notes_.add(fmt::format("{}: constraints on '{:.80}' are left out: there is no such {}", *node.file, name, what));
  }

  std::optional<std::size_t> find_level(const YamlNode& node, const std::string& target, bool spatial) const {
    std::vector<std::string_view> names;
    for (const Storage& level : architecture_.levels) names.push_back(level.name);
    const auto own = find_name(target, names);
    const auto fanout = find_name(fanout_name(target), names);
    if (own || fanout) return own && !(spatial && fanout) ? own : fanout;
    const auto number = to_integer(target);  // From the MACs outwards.
    if (number && *number >= 0 && *number < std::ssize(names)) return names.size() - 1 - *number;
    if (std::ranges::count(architecture_.containers, target) == 0) unknown(node, "storage level", target, names);
    return std::nullopt;
  }

  std::optional<std::size_t> find_dimension(const YamlNode& node, std::string_view name) const {
    if (const auto found = problem_.find_dimension(name)) return found;
    std::vector<std::string_view> names;
    for (const Dimension& dimension : problem_.dimensions) names.push_back(dimension.name);
    if (is_mapping) unknown(node, "dimension", name, names);
    return std::nullopt;
  }

  /// As in "C=4 M16, P=5,3". A 0 is the whole dimension, and a bound such as "M<=8" fixes nothing.
  void read_factors(const YamlNode& node, Loops& loops) const {
    const std::string text = text_of(node);
    std::string_view rest = text;
    const auto number = [&] { return to_integer(take(rest, is_digit)).value_or(-1); };
    for (take(rest, is_separator); !rest.empty(); take(rest, is_separator)) {
      const std::string_view name = take(rest, is_letter);
      const std::string_view sign =
          trim(take(rest, [](char c) { return std::string_view(" =<>-").find(c) != std::string_view::npos; }));
      Trips trips{number()};
      trips.last = trips.usual;
      if (rest.size() > 1 && rest[0] == ',' && is_digit(rest[1])) {
        rest.remove_prefix(1);
        trips.last = number();
      }
      const bool fixed = sign.find_first_not_of('=') == std::string_view::npos;
      if (name.empty() || trips.usual < 0 || trips.usual > limits::kExtent || trips.last > trips.usual ||
          (trips.last < 1 && trips.usual > 0) || (is_mapping && !fixed)) {
        if (!is_mapping) return;
        node.fail("write each factor as C=4, or as C=4,3 if its last round is shorter");
      }
      // Front ends write a 1 for dimensions that only other problems have.
      if (trips.usual == 1 && !problem_.find_dimension(name)) continue;
      const auto dimension = find_dimension(node, name);
      if (!dimension || !fixed) continue;
      const std::int64_t size = problem_.dimensions[*dimension].size;
      loops.factors[*dimension] = trips.usual == 0 ? Trips{size, size} : trips;
    }
  }

  void read_permutation(const YamlNode& node, Loops& loops) const {
    const std::string text = text_of(node);
    loops.permutation.clear();
    for (const std::string_view word : split(text, " ,\t\n")) {
      const std::size_t length = problem_.find_dimension(word) ? word.size() : 1;
      for (std::size_t i = 0; i < word.size(); i += length) {
        const auto dimension = find_dimension(node, word.substr(i, length));
        if (!dimension) continue;
        if (std::ranges::count(loops.permutation, *dimension) == 0) {
          loops.permutation.push_back(*dimension);
        } else if (is_mapping) {
          node.fail(fmt::format("'{}' is listed twice", word.substr(i, length)));
        }
      }
    }
  }

  void read_loops(const YamlNode& node, Loops& loops) const {
    loops.given = true;
    if (const YamlNode* const factors = find_any(node, {"factors"})) read_factors(*factors, loops);
    if (const YamlNode* const only = find_any(node, {"factors_only"})) {
      read_factors(*only, loops);
      for (std::size_t i = 0; i < problem_.dimensions.size(); ++i) loops.factors.try_emplace(i);
    }
    if (const YamlNode* const permutation = find_any(node, {"permutation"})) read_permutation(*permutation, loops);
    if (const YamlNode* const split = find_any(node, {"split"})) loops.split = split->integer(0, limits::kExtent);
  }

  void read_keeps(const YamlNode& node, ByOperand<std::optional<bool>>& keeps) const {
    for (const std::string_view key : {"keep_only", "bypass_only", "bypass", "keep"}) {
      const YamlNode* const list = find_any(node, {key});
      if (list == nullptr) continue;
      const bool keep = key.starts_with("keep");
      if (key.ends_with("only")) keeps.fill(!keep);
      for (const YamlNode& item : list->items()) {
        if (item.text() == "*") {
          keeps.fill(keep);
        } else if (const auto operand = problem_.find_operand(item.scalar)) {
          keeps[slot(*operand)] = keep;
        } else {
          const auto& names = problem_.data_spaces;
          unknown(item, "data space", item.scalar, std::vector<std::string_view>(names.begin(), names.end()));
        }
      }
    }
  }

  const Architecture& architecture_;
  const Problem& problem_;
  Notes& notes_;
};

/// Calls `visit` with each dimension, innermost first, and whether it lies along X. Those left out come last.
template <typename Visit>
void for_each_dimension(const Loops& loops, const Problem& problem, Visit visit) {
  std::vector<std::size_t> order = loops.permutation;
  for (std::size_t i = 0; i < problem.dimensions.size(); ++i) {
    if (std::ranges::count(order, i) == 0) order.push_back(i);
  }
  for (std::int64_t i = 0; i < std::ssize(order); ++i) visit(order[i], i < loops.split.value_or(i + 1));
}

std::vector<Factor> factors_of(const Loops& loops, const Problem& problem) {
  std::vector<Factor> factors;
  for_each_dimension(loops, problem, [&](std::size_t dimension, bool along_x) {
    const auto found = loops.factors.find(dimension);
    if (found == loops.factors.end() || found->second.usual == 1) return;
    factors.insert(factors.begin(), {problem.dimensions[dimension].loop, found->second.usual, along_x});
  });
  return factors;
}

/// What is wrong with the first dimension that the factors do not cover; empty if they cover all.
std::string misfit(std::span<const Said> levels, const Problem& problem) {
  for (std::size_t i = 0; i < problem.dimensions.size(); ++i) {
    double last_index = 0;
    for (const Said& level : levels) {
      for (const Loops* const loops : {&level.temporal, &level.spatial}) {
        const auto found = loops->factors.find(i);
        if (found == loops->factors.end()) continue;
        last_index =
            last_index * static_cast<double>(found->second.usual) + static_cast<double>(found->second.last - 1);
      }
    }
    const Dimension& dimension = problem.dimensions[i];
    if (last_index + 1 == static_cast<double>(dimension.size)) continue;
    return fmt::format("the factors of {} come to {:.0f}, and the problem has {}; correct one of them", dimension.name,
                       last_index + 1, dimension.size);
  }
  return {};
}

/// Whether a level keeps an operand, given what was said of it and of the others in its branch of a !Parallel.
bool keeps(const Architecture& architecture, std::span<const Said> said, std::size_t level, Operand operand) {
  if (const std::optional<bool> stated = said[level].keeps[slot(operand)]) return *stated;
  const Storage& storage = architecture.levels[level];
  if (storage.is_dummy && level > 0) return false;
  bool branch_keeps_any = false;
  for (std::size_t i = 0; i < said.size() && storage.branch >= 0; ++i) {
    if (architecture.levels[i].branch != storage.branch) continue;
    if (said[i].keeps[slot(operand)] == true) return true;
    branch_keeps_any = branch_keeps_any || std::ranges::count(said[i].keeps, true) > 0;
  }
  return !branch_keeps_any;
}

void add_constraints(const Architecture& architecture, std::span<const Said> said, const Problem& problem, Uses& uses) {
  for (std::size_t i = 0; i < said.size(); ++i) {
    LevelUse& use = uses.levels[i];
    for (const Operand operand : kOperands) use.holds[slot(operand)] = keeps(architecture, said, i, operand);
    use.keeps = use.holds;
    const Loops& spatial = said[i].spatial;
    if (!spatial.given) continue;
    for_each_dimension(spatial, problem, [&](std::size_t dimension, bool along_x) {
      const auto fixed = spatial.factors.find(dimension);
      if (fixed != spatial.factors.end() && fixed->second.usual == 1) return;
      LoopSet& side = along_x ? use.along_x : use.along_y;
      side = side | LoopSet{problem.dimensions[dimension].loop};
    });
  }
}

void add_mapping(const Architecture& architecture, std::span<const Said> said, const Problem& problem, Uses& uses) {
  uses.mapped = true;
  for (std::size_t i = 0; i < said.size(); ++i) {
    LevelUse& use = uses.levels[i];
    for (const Operand operand : kOperands) {
      use.keeps[slot(operand)] = keeps(architecture, said, i, operand);
      use.holds[slot(operand)] = use.holds[slot(operand)] || use.keeps[slot(operand)];
    }
    use.temporal = factors_of(said[i].temporal, problem);
    use.spatial = factors_of(said[i].spatial, problem);
  }
}

/// Version 0.4 takes from the constraints the factors that a mapping leaves out, and earlier ones take them to be 1.
std::vector<Said> read_mapping(const YamlNode& mapping, const Collector& constraints, const Problem& problem) {
  std::string fault;
  for (const bool constrained : {false, true}) {
    Collector collector = constraints;
    collector.is_mapping = true;
    for (Said& level : collector.said) {
      if (!constrained) level.temporal.factors = level.spatial.factors = {};
    }
    for (const YamlNode& directive : mapping.items()) collector.add(directive);
    const std::string found = misfit(collector.said, problem);
    if (found.empty()) return std::move(collector.said);
    if (!constrained) fault = found;
  }
  mapping.fail(fault);
}

}  // namespace

Uses read_directives(const Sections& sections, const Architecture& architecture, const std::optional<Problem>& problem,
                     Notes& notes) {
  const Problem names = problem.value_or(usual_problem());
  Collector constraints(architecture, names, notes);
  for (const auto& [target, node] : architecture.constraints) constraints.add(*node, target, node->key);
  for (const YamlNode* const directive : sections.constraints) constraints.add(*directive);

  Uses uses{.levels = std::vector<LevelUse>(architecture.levels.size())};
  add_constraints(architecture, constraints.said, names, uses);
  const bool constrains_loops = std::ranges::any_of(
      constraints.said, [](const Said& level) { return level.temporal.given || level.spatial.given; });
  if (sections.mapping != nullptr && problem && !problem->flattens) {
    add_mapping(architecture, read_mapping(*sections.mapping, constraints, names), names, uses);
  } else if (sections.mapping != nullptr) {
    notes.add(*sections.mapping, "the mapping is left out: {}",
              problem ? "it runs over flattened dimensions" : "it needs its problem");
  } else if (problem && constrains_loops && misfit(constraints.said, names).empty()) {
    add_mapping(architecture, constraints.said, names, uses);
    return uses;
  }
  if (constrains_loops) {
    notes.add(*sections.architecture,
              "constraints on factors and permutations do not bind ledge's search; only the "
              "loops on the array's sides and what each memory holds do");
  }
  return uses;
}

}  // namespace ledge::timeloop
