// Finds ledge's loops in an einsum by which operands each dimension indexes, whatever it is called.
#include "importers/timeloop/problem.hpp"

#include <algorithm>

#include "importers/timeloop/expression.hpp"
#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

constexpr std::size_t kMostDimensions = 64;

// The shapes that a problem may give by name alone.
constexpr std::string_view kNamedShapes = R"(
cnn_layer:
  dimensions: [R, S, P, Q, C, K, N]
  coefficients: [{name: Wstride}, {name: Hstride}, {name: Wdilation}, {name: Hdilation}]
  data_spaces:
    - {name: Weights, projection: [C, K, R, S]}
    - {name: Inputs, projection: [N, C, [[R, Wdilation], [P, Wstride]], [[S, Hdilation], [Q, Hstride]]]}
    - {name: Outputs, projection: [N, K, Q, P], read_write: true}
gemm_ABZ:
  dimensions: [M, N, K]
  data_spaces:
    - {name: A, projection: [M, K]}
    - {name: B, projection: [N, K]}
    - {name: Z, projection: [M, N], read_write: true}
)";

const YamlNode& shape_of(const Sections& sections) {
  static const YamlNode named = parse_foreign_yaml({"Timeloop's shapes", kNamedShapes});
  if (sections.shape == nullptr) return named.at("cnn_layer");
  if (sections.shape->kind != YamlNode::Kind::scalar) return *sections.shape;
  const YamlNode* const shape = named.find(replace_all(sections.shape->scalar, ".yaml", ""));
  if (shape == nullptr) {
    sections.shape->fail("only cnn_layer and gemm_ABZ are known by name; give the shape's own file after this one");
  }
  return *shape;
}

/// Why a problem is none of ledge's layers.
struct Unlike {
  std::string why;
};

struct Term {
  std::size_t dimension = 0;
  std::int64_t coefficient = 1;
};

/// One axis of a data space: the sum of its terms.
using Rank = std::vector<Term>;

struct DataSpace {
  std::string name;
  std::vector<Rank> ranks;
  bool written = false;

  std::ptrdiff_t uses(std::size_t dimension) const {
    std::ptrdiff_t count = 0;
    for (const Rank& rank : ranks) count += std::ranges::count(rank, dimension, &Term::dimension);
    return count;
  }
};

class ProblemReader {
 public:
  ProblemReader(const Sections& sections, Notes& notes)
      : sections_(sections), shape_(shape_of(sections)), notes_(notes) {}

  Problem read() {
    read_dimensions();
    for (const YamlNode& node : shape_.at("data_spaces").items()) spaces_.push_back(read_data_space(node));
    order_operands();
    for (const Operand operand : kOperands) problem_.data_spaces[slot(operand)] = space(operand).name;
    placed_.assign(problem_.dimensions.size(), false);
    place_windows();
    place_others();
    problem_.flattens = !is_empty(shape_.find("flatten"));
    for (const std::string_view key : {"densities", "commonDensity"}) {
      const YamlNode* const densities = given(key);
      if (!is_empty(densities)) notes_.add(*densities, "the densities are left out: every operand is priced as dense");
    }
    return std::move(problem_);
  }

 private:
  const DataSpace& space(Operand operand) const { return spaces_[slot(operand)]; }
  std::int64_t size_of(const Term& term) const { return problem_.dimensions[term.dimension].size; }

  const YamlNode* given(std::string_view name) const {
    for (std::size_t left = sections_.instances.size(); left > 0; --left) {
      const YamlNode& instance = *sections_.instances[left - 1];
      const std::span<const YamlNode> entries = instance.entries();
      if (const auto exact = std::ranges::find(entries, name, &YamlNode::key); exact != entries.end()) return &*exact;
      if (const YamlNode* const alike = instance.find(name)) return alike;
    }
    return nullptr;
  }

  std::int64_t count(const YamlNode& node) const {
    std::vector<const YamlNode*> scope = sections_.variables;
    scope.insert(scope.end(), sections_.instances.begin(), sections_.instances.end());
    return evaluate_count(node, scope, 1, limits::kExtent);
  }

  void read_dimensions() {
    const YamlNode& list = shape_.at("dimensions");
    if (list.items().size() > kMostDimensions) list.fail(fmt::format("more than {}, the limit", kMostDimensions));
    for (const YamlNode& name : list.items()) {
      if (std::ranges::count(problem_.dimensions, name.text(), &Dimension::name) > 0) {
        list.fail(fmt::format("'{}' is listed twice", name.scalar));
      }
      const YamlNode* const size = given(name.text());
      if (size == nullptr)
        sections_.instances.back()->fail(fmt::format("the size of '{}' is missing; add it", name.scalar));
      problem_.dimensions.push_back({name.scalar, count(*size)});
    }
  }

  std::int64_t coefficient(const YamlNode& name) const {
    if (to_number(name.text())) return count(name);
    if (const YamlNode* const value = given(name.scalar)) return count(*value);
    if (const YamlNode* const list = shape_.find("coefficients")) {
      for (const YamlNode& entry : list->items()) {
        if (entry.at("name").text() != name.scalar) continue;
        return entry.find("default") == nullptr ? 1 : count(entry.at("default"));
      }
    }
    name.fail(fmt::format("the coefficient '{}' has no value; add it to the instance", name.scalar));
  }

  DataSpace read_data_space(const YamlNode& node) const {
    const YamlNode* const written = find_any(node, {"read_write"});
    DataSpace result{.name = node.at("name").text(), .written = written != nullptr && written->boolean()};
    std::size_t terms = 0;
    for (const YamlNode& axis : node.at("projection").items()) {
      Rank& rank = result.ranks.emplace_back();
      for (const YamlNode& term : axis.items()) {
        const std::span<const YamlNode> parts = term.items();
        if (parts.empty() || parts.size() > 2) term.fail("a term is [dimension] or [dimension, coefficient]");
        if (++terms > kMostDimensions) term.fail(fmt::format("more than {} terms, the limit", kMostDimensions));
        const auto dimension = problem_.find_dimension(parts[0].text());
        if (!dimension) term.fail(fmt::format("'{}' is not among the shape's dimensions; add it", parts[0].scalar));
        rank.push_back({*dimension, parts.size() == 2 ? coefficient(parts[1]) : 1});
      }
    }
    return result;
  }

  /// The output's term and the kernel's, if a window slides along this rank of `reads`.
  std::optional<std::pair<Term, Term>> window_in(const Rank& rank, const DataSpace& other) const {
    const auto find = [&](bool in_outputs) {
      return std::ranges::find_if(rank, [&](const Term& term) {
        return (spaces_.back().uses(term.dimension) > 0) == in_outputs &&
               (other.uses(term.dimension) > 0) != in_outputs;
      });
    };
    if (find(true) == rank.end() || find(false) == rank.end()) return std::nullopt;
    return std::pair{*find(true), *find(false)};
  }

  void order_operands() {
    if (spaces_.size() != 3 || std::ranges::count(spaces_, true, &DataSpace::written) != 1) {
      throw Unlike{"it needs two data spaces that are read, and one with 'read_write'"};
    }
    std::ranges::stable_sort(spaces_, {}, &DataSpace::written);
    // A window tells the inputs; then a name does; and then they come first.
    const auto likeness = [&](const DataSpace& one, const DataSpace& other) {
      const std::string name = to_lower(one.name);
      const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
      const bool slides =
          std::ranges::any_of(one.ranks, [&](const Rank& r) { return window_in(r, other).has_value(); });
      return std::tuple{slides, has("input") || has("ifmap"), !has("weight") && !has("filter") && name != "w"};
    };
    if (likeness(spaces_[1], spaces_[0]) > likeness(spaces_[0], spaces_[1])) std::swap(spaces_[0], spaces_[1]);
  }

  void place(std::size_t dimension, Loop loop) {
    problem_.dimensions[dimension].loop = loop;
    placed_[dimension] = true;
  }

  /// Timeloop's files give the width before the height.
  void place_windows() {
    std::size_t free_axes = 2;
    for (const Rank& rank : space(Operand::inputs).ranks) {
      const auto window = window_in(rank, space(Operand::weights));
      if (!window) {
        check_dense(rank, space(Operand::inputs));
        continue;
      }
      const auto [output, kernel] = *window;
      const auto moving = std::ranges::count_if(rank, [&](const Term& term) { return size_of(term) > 1; });
      if (moving == 0) continue;
      if (moving > (size_of(output) > 1 ? 1 : 0) + (size_of(kernel) > 1 ? 1 : 0)) {
        throw Unlike{"one axis of its inputs adds up more than an output's position and a kernel's"};
      }
      if (free_axes == 0) throw Unlike{"its window slides along more than two axes"};
      const std::size_t axis = --free_axes;
      place(output.dimension, axis == 0 ? Loop::rows : Loop::columns);
      place(kernel.dimension, axis == 0 ? Loop::kernel_rows : Loop::kernel_columns);
      problem_.strides[axis] = output.coefficient;
      problem_.dilations[axis] = kernel.coefficient;
    }
    free_pixel_loops_ = {Loop::batch};
    if (free_axes == 2) free_pixel_loops_ = {Loop::batch, Loop::columns, Loop::rows};
    for (const Operand operand : {Operand::weights, Operand::outputs}) {
      for (const Rank& rank : space(operand).ranks) check_dense(rank, space(operand));
    }
  }

  /// Terms may share an axis as digits do, as a group and its channels may.
  void check_dense(Rank rank, const DataSpace& owner) const {
    std::erase_if(rank, [&](const Term& term) { return size_of(term) == 1; });
    std::ranges::sort(rank, {}, &Term::coefficient);
    std::int64_t covered = 1;
    for (const Term& term : rank) {
      if (term.coefficient != covered) {
        notes_.add(*sections_.instances.back(), "in '{}', '{}' is read as an axis of its own, without gaps or overlap",
                   owner.name, problem_.dimensions[term.dimension].name);
        return;
      }
      covered *= size_of(term);
    }
  }

  void place_others() {
    for (std::size_t i = 0; i < placed_.size(); ++i) {
      const Dimension& dimension = problem_.dimensions[i];
      ByOperand<bool> in{};
      for (const Operand operand : kOperands) {
        const std::ptrdiff_t uses = space(operand).uses(i);
        if (uses > 1 && dimension.size > 1)
          throw Unlike{fmt::format("'{}' indexes '{}' twice", dimension.name, space(operand).name)};
        in[slot(operand)] = uses > 0;
      }
      if (placed_[i]) continue;
      if (std::ranges::count(in, true) < 2) {
        if (dimension.size > 1) throw Unlike{fmt::format("'{}' indexes fewer than two data spaces", dimension.name)};
      } else if (!in[slot(Operand::weights)]) {
        place(i, free_pixel_loops_.back());
        if (dimension.size > 1 && free_pixel_loops_.size() > 1) free_pixel_loops_.pop_back();
      } else {
        place(i, !in[slot(Operand::inputs)]   ? Loop::filters
                 : in[slot(Operand::outputs)] ? Loop::groups
                                              : Loop::channels);
      }
    }
  }

  const Sections& sections_;
  const YamlNode& shape_;
  Notes& notes_;
  Problem problem_;
  std::vector<DataSpace> spaces_;  ///< By operand, once ordered.
  std::vector<bool> placed_;
  std::vector<Loop> free_pixel_loops_;  ///< The last is taken first.
};

}  // namespace

std::int64_t Problem::extent(Loop loop) const {
  std::int64_t product = 1;
  for (const Dimension& dimension : dimensions)
    product = checked_mul(product, dimension.loop == loop ? dimension.size : 1);
  return product;
}

bool Problem::is_product() const {
  return strides[0] == 1 &&
         std::ranges::all_of(std::array{Loop::batch, Loop::columns, Loop::kernel_rows, Loop::kernel_columns},
                             [&](Loop loop) { return extent(loop) == 1; });
}

std::optional<std::size_t> Problem::find_dimension(std::string_view name) const {
  auto found = std::ranges::find(dimensions, name, &Dimension::name);
  if (found == dimensions.end()) {
    found =
        std::ranges::find_if(dimensions, [&](const Dimension& dimension) { return same_name(dimension.name, name); });
  }
  return found == dimensions.end() ? std::nullopt : std::optional<std::size_t>(found - dimensions.begin());
}

std::optional<Operand> Problem::find_operand(std::string_view data_space) const {
  for (const Operand operand : kOperands) {
    if (same_name(data_spaces[slot(operand)], data_space)) return operand;
  }
  return std::nullopt;
}

std::optional<Problem> read_problem(const Sections& sections, Notes& notes) {
  if (sections.instances.empty()) {
    if (sections.shape != nullptr) notes.add(*sections.shape, "the shape is left out: give its 'instance' too");
    return std::nullopt;
  }
  try {
    return ProblemReader(sections, notes).read();
  } catch (const Unlike& unlike) {
    notes.add(shape_of(sections), "the problem is left out, as no convolution or matrix product: {}", unlike.why);
    return std::nullopt;
  }
}

Problem usual_problem() {
  return {.dimensions = {{"N", 1, Loop::batch},
                         {"G", 1, Loop::groups},
                         {"Q", 1, Loop::rows},
                         {"P", 1, Loop::columns},
                         {"M", 1, Loop::filters},
                         {"K", 1, Loop::filters},
                         {"C", 1, Loop::channels},
                         {"S", 1, Loop::kernel_rows},
                         {"R", 1, Loop::kernel_columns}},
          .data_spaces = {"Inputs", "Weights", "Outputs"}};
}

}  // namespace ledge::timeloop
