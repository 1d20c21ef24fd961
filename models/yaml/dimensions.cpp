#include "models/yaml/dimensions.hpp"

#include <algorithm>

#include "models/shapes/rules.hpp"
#include "models/yaml/values.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostDimensions = 64;
constexpr std::string_view kSeparators = "xX,";
/// In `Attributes::axes`; any other entry is an input's index times `limits::kRank`, plus its axis.
constexpr std::int32_t kUnnamed = -2;

std::int64_t extent_now(const ShapeContext& s, std::size_t axis, std::int64_t stated) {
  const std::int32_t source = s.options().axes[axis];
  if (source == kUnnamed) return stated;
  return s.sized.shapes[s.sized.graph->inputs[source / limits::kRank]][source % limits::kRank];
}

void named_reshape(const ShapeContext& s) {
  const KnownValues target = s.known_values(1);
  Shape out;
  int open = -1;
  for (int axis = 0; axis < target.size(); ++axis) {
    // A first axis that was the operand's own is the batch.
    const std::int64_t extent = extent_now(s, axis, axis == 0 && target[0] == s.base(0)[0] ? s.in(0)[0] : target[axis]);
    const bool takes_rest = extent == -1 && open < 0;
    if (takes_rest) open = axis;
    out.push_back(takes_rest ? 1 : extent);
  }
  if (open >= 0 && out.elements() > 0) out.set(open, s.in(0).elements() / out.elements());
  if (out.elements() != s.in(0).elements())
    throw InputError("it cannot reshape {} to {}", to_string(s.in(0)), to_string(out));
  s.out() = out;
}

void named_constant(const ShapeContext& s) {
  Shape& constant = s.sized.shapes[s.op.inputs.back()];
  for (int axis = 0; axis < constant.rank(); ++axis) constant.set(axis, extent_now(s, axis, constant[axis]));
  (is_product(s.op.kind) ? rules::matrix_product : rules::elementwise)(s);
}

std::int32_t source_of(std::string_view name, const Graph& graph) {
  for (std::size_t input = 0; input < graph.inputs.size() && !name.empty(); ++input) {
    const std::vector<std::string>& names = graph.tensors[graph.inputs[input]].axis_names;
    if (const auto axis = std::ranges::find(names, name); axis != names.end())
      return static_cast<std::int32_t>(input * limits::kRank + (axis - names.begin()));
  }
  return kUnnamed;
}

}  // namespace

Dimensions::Dimensions(const YamlNode* dims) {
  if (dims == nullptr) return;
  if (dims->entries().size() > kMostDimensions) dims->fail(fmt::format("name at most {} dimensions", kMostDimensions));
  for (const YamlNode& entry : dims->entries()) {
    const std::string name = to_lower(entry.key);
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") != std::string::npos ||
        name.find_first_not_of("0123456789") != 0 || name == "x") {
      entry.fail("a dimension's name has letters, digits and underscores, starts with no digit, and is not just x");
    }
    all_.push_back({name, entry.integer(0, limits::kExtent)});
  }
  std::ranges::stable_sort(all_, std::greater{}, [](const NamedExtent& dimension) { return dimension.name.size(); });
}

const NamedExtent& Dimensions::named(const YamlNode& node) const {
  if (all_.empty()) node.fail(fmt::format("give the model a line such as `dims: {{{}: 0}}`", node.text()));
  std::vector<std::string_view> names;
  names.reserve(all_.size());
  for (const NamedExtent& dimension : all_) names.push_back(dimension.name);
  return all_[node.choice(names)];
}

/// A name may hold an x, so names are looked for before the text is split.
void Dimensions::read_text(const YamlNode& node, NamedShape& shape) const {
  const std::string text = replace_all(to_lower(replace_all(node.text(), "×", "x")), " ", "");
  for (std::size_t start = 0; start <= text.size(); ++start) {
    const std::string_view rest = std::string_view(text).substr(start);
    const auto dimension = std::ranges::find_if(all_, [rest](const NamedExtent& d) {
      const std::size_t length = d.name.size();
      return rest.starts_with(d.name) && (rest.size() == length || rest.find_first_of(kSeparators, length) == length);
    });
    const bool named = dimension != all_.end();
    const std::string_view field = named ? dimension->name : rest.substr(0, rest.find_first_of(kSeparators));
    const std::optional<std::int64_t> extent = named ? dimension->extent : to_integer(field);
    if (!extent || *extent < -1 || *extent > limits::kExtent)
      node.fail(fmt::format("in '{}', '{}' is neither an extent nor one of `dims`", node.text(), field));
    shape.extents.push_back(*extent);
    shape.names.emplace_back(named ? field : "");
    start += field.size();
  }
}

NamedShape Dimensions::read(const YamlNode& node) const {
  if (all_.empty()) return {read_integers(node)};
  NamedShape shape;
  for (const YamlNode& item : node.items()) read_text(item, shape);
  if (std::ranges::all_of(shape.names, [](const std::string& name) { return name.empty(); })) shape.names.clear();
  return shape;
}

void follow_names(const NamedShape& shape, const Graph& graph, Operator& op) {
  if (shape.names.empty()) return;
  for (const std::string& name : shape.names) op.attributes.axes.push_back(source_of(name, graph));
  op.rule = op.kind == OpKind::reshape ? named_reshape : named_constant;
}

}  // namespace ledge
