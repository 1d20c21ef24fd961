#include "importers/timeloop/write.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/op_kind.hpp"
#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

constexpr std::string_view kLayerName = "problem";

std::string list_of(const std::vector<std::string_view>& names) { return '[' + join(names) + ']'; }

template <typename Loops>
std::string loop_list(const Loops& loops) {
  std::vector<std::string_view> names;
  names.reserve(kLoopCount);
  for (const Loop loop : loops) names.push_back(kLoopNames[slot(loop)]);
  return list_of(names);
}

std::string operand_list(const ByOperand<bool>& operands) {
  std::vector<std::string_view> names;
  for (const Operand operand : kOperands) {
    if (operands[slot(operand)]) names.push_back(kOperandNames[slot(operand)]);
  }
  return list_of(names);
}

/// Timeloop gives each level a width, and ledge each operand: here that of the outermost level on chip that has it.
ByOperand<std::int64_t> operand_bits(const Layout& layout) {
  constexpr std::int64_t kWidest = 64;
  ByOperand<std::int64_t> bits{};
  for (const Operand operand : kOperands) {
    const std::size_t i = slot(operand);
    const auto keeper = std::ranges::find_if(layout.levels, [&](const Level& level) { return level.keeps[i]; });
    bits[i] = std::min((keeper == layout.levels.end() ? layout.off_chip : keeper->storage).word_bits, kWidest);
  }
  return bits;
}

std::string rate_text(double words_a_cycle, std::int64_t bits, const Layout& layout) {
  return format_quantity(words_a_cycle * static_cast<double>(bits) / 8 * layout.clock_hz, Unit::bytes_per_second);
}

/// The lower of two rates, of which 0 is unlimited.
double lower_rate(double a, double b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

std::string memory_yaml(const Layout& layout, std::size_t index, const ByOperand<std::int64_t>& bits, Notes& notes) {
  constexpr Bytes kUnlimited = Bytes{1} << 30;
  const Level& level = layout.levels[index];
  const Storage& storage = level.storage;
  const ByOperand<bool>& used = std::ranges::count(level.keeps, true) > 0 ? level.keeps : level.holds;
  std::int64_t word_bits = 1;
  for (const Operand operand : kOperands)
    word_bits = std::max(word_bits, used[slot(operand)] ? bits[slot(operand)] : 1);
  if (word_bits != storage.word_bits && !storage.is_dummy) {
    notes.add(*storage.node,
              "the words of '{}' have {} bits, and {} here, where an operand has one width; it holds and "
              "moves as many words",
              storage.name, storage.word_bits, word_bits);
  }
  if (!storage.words) notes.add(*storage.node, "'{}' has no size, and gets {}", storage.name, format_bytes(kUnlimited));
  const Bytes size = storage.words ? packed_bytes(std::max<std::int64_t>(*storage.words, 1), word_bits) : kUnlimited;

  std::string text = fmt::format("  {}:\n    level: {}\n    holds: {}\n    size: {}\n", yaml_scalar(storage.name),
                                 layout.levels.size() - index, operand_list(level.holds),
                                 size % 1024 == 0 ? fmt::format("{} KiB", size / 1024) : fmt::format("{} B", size));
  if (storage.mesh.count > 1) text += fmt::format("    instances: {}\n", storage.mesh.count);
  const bool limits_both = storage.read_rate > 0 && storage.write_rate > 0;
  const double rate = lower_rate(storage.shared_rate, limits_both ? storage.read_rate + storage.write_rate : 0);
  if (rate > 0) text += fmt::format("    bandwidth: {}\n", rate_text(rate, word_bits, layout));
  if (limits_both) {
    notes.add(*layout.off_chip.node,
              "a memory on chip has one bandwidth here: the sum of those for reads and for writes");
  } else if (storage.read_rate + storage.write_rate > 0) {
    notes.add(*storage.node, "the bandwidth of '{}' is left out: it limits only one of reads and writes", storage.name);
  }
  text += fmt::format("    buffers: {}\n", storage.double_buffered ? 2 : 1);
  return text + (level.holds[slot(Operand::inputs)] ? "    sliding_window: true\n" : "");
}

std::string link_yaml(const Layout& layout, std::int64_t word_bits, Notes& notes) {
  const Storage& storage = layout.off_chip;
  const double in = lower_rate(storage.read_rate, storage.shared_rate);
  const double out = lower_rate(storage.write_rate, storage.shared_rate);
  if (storage.read_rate + storage.write_rate > 0) {
    notes.add(*storage.node, "'{}' reads and writes at once in Timeloop, and by turns here", storage.name);
  }
  std::string text = "link:\n";
  if (in > 0) text += fmt::format("  bandwidth: {}\n", rate_text(in, word_bits, layout));
  if (out > 0 && out != in) text += fmt::format("  output_bandwidth: {}\n", rate_text(out, word_bits, layout));
  return text + "  burst: 1 B\n";
}

/// Timeloop describes MACs alone, so a model's other common layers get one vector lane for each column.
std::string operators_yaml() {
  constexpr std::size_t kLongestLine = 118;
  std::string text = "operators:\n";
  std::string line = "  supported: [";
  for (const OpTraits& traits : kOpTraits) {
    if (!traits.has(OpTraits::kBasic)) continue;
    if (!line.ends_with('[')) line += ',';
    if (line.size() + traits.name.size() > kLongestLine) text += std::exchange(line, "   ") + '\n';
    line += fmt::format("{}{}", line.ends_with('[') ? "" : " ", traits.name);
  }
  return text + line + "]\n";
}

/// "{rows: 4, filters: 8}", of the loops for which `show` holds.
template <typename Show>
std::string by_loop(const ByLoop<std::int64_t>& values, Show show) {
  std::string text;
  for (const Loop loop : kLoops) {
    if (show(loop))
      text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", kLoopNames[slot(loop)], values[slot(loop)]);
  }
  return '{' + text + '}';
}

std::string ways_yaml(const Ways& ways, std::string_view indent) {
  return fmt::format("{0}on_rows: {1}\n{0}on_columns: {2}\n", indent,
                     by_loop(ways[0], [&](Loop loop) { return ways[0][slot(loop)] > 1; }),
                     by_loop(ways[1], [&](Loop loop) { return ways[1][slot(loop)] > 1; }));
}

std::string tile_yaml(const ByLoop<std::int64_t>& tile, const Problem& problem, std::string_view indent) {
  const auto shown = [&](Loop loop) { return loop == Loop::filters || problem.extent(loop) > 1; };
  return fmt::format("{}tile: {}\n", indent, by_loop(tile, shown));
}

std::string level_yaml(const Level& level, const Problem& problem, std::string_view indent) {
  ByOperand<bool> passed{};
  for (const Operand operand : kOperands)
    passed[slot(operand)] = level.holds[slot(operand)] && !level.keeps[slot(operand)];
  return tile_yaml(level.tile, problem, indent) +
         fmt::format("{0}order: {1}\n{0}pass_by: {2}\n", indent, loop_list(level.order), operand_list(passed));
}

}  // namespace

void name_memories(Layout& layout, Notes& notes) {
  std::vector<std::string> taken{"off_chip"};
  for (Level& level : layout.levels) {
    std::string name = level.storage.name.substr(0, 60);
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    while (name.empty() || std::ranges::any_of(taken, [&](const std::string& other) { return same_name(name, other); }))
      name += '_';
    if (name != level.storage.name)
      notes.add(*level.storage.node, "'{:.80}' is called '{}' here", level.storage.name, name);
    level.storage.name = taken.emplace_back(name);
  }
}

std::string hardware_yaml(const Layout& layout, Notes& notes) {
  const ByOperand<std::int64_t> bits = operand_bits(layout);
  const std::int64_t sum_bits = bits[slot(Operand::outputs)];
  const std::int64_t output_bits = std::min(sum_bits, layout.off_chip.word_bits);
  const std::int64_t link_bits = std::max({bits[slot(Operand::inputs)], bits[slot(Operand::weights)], output_bits});
  if (link_bits != layout.off_chip.word_bits) {
    notes.add(*layout.off_chip.node, "the words of '{}' have {} bits, and up to {} here, as on chip",
              layout.off_chip.name, layout.off_chip.word_bits, link_bits);
  }
  std::string text = fmt::format(
      "format_version: 1\nclock: {}\nmapping: search\narray:\n  kind: dot_product\n  rows: {}\n  columns: {}\n",
      format_quantity(layout.clock_hz, Unit::hertz), layout.rows, layout.columns);
  // A lone MAC needs a list too, or the array would have a dataflow.
  const LoopSet on_columns = (layout.on_rows | layout.on_columns).empty() ? kFilterLoops : layout.on_columns;
  text += fmt::format("  on_rows: {}\n  on_columns: {}\n  depthwise: side_by_side\n  vector_lanes: {}\n",
                      loop_list(layout.on_rows), loop_list(on_columns), layout.columns);
  text += fmt::format("bits: {{inputs: {}, weights: {}, outputs: {}, accumulators: {}}}\nmemories:\n",
                      bits[slot(Operand::inputs)], bits[slot(Operand::weights)], output_bits, sum_bits);
  for (std::size_t i = 0; i < layout.levels.size(); ++i) text += memory_yaml(layout, i, bits, notes);
  return text + link_yaml(layout, link_bits, notes) + operators_yaml();
}

std::string model_yaml(const Problem& problem) {
  std::string names;
  for (const Dimension& dimension : problem.dimensions) {
    if (dimension.size > 1)
      names += fmt::format("{}{} is {}", names.empty() ? "" : ", ", dimension.name, kLoopNames[slot(dimension.loop)]);
  }
  const auto& spaces = problem.data_spaces;
  std::string text =
      printable(fmt::format("# Inputs, weights and outputs are {}, {} and {}.", spaces[0], spaces[1], spaces[2])) +
      '\n';
  if (!names.empty()) text += "# " + printable(names) + ".\n";
  text += "format_version: 1\n";

  const auto size = [&](Loop loop) { return problem.extent(loop); };
  const std::int64_t groups = size(Loop::groups);
  if (problem.is_product() && groups == 1) {
    return text + fmt::format("input: [{}, {}]\nlayers:\n  - {{op: dense, name: {}, units: {}, bias: false}}\n",
                              size(Loop::rows), size(Loop::channels), kLayerName, size(Loop::filters));
  }
  if (problem.is_product()) {
    return text +
           fmt::format("input: [{0}, {1}, {2}]\nlayers:\n  - {{op: matmul, name: {3}, constant: [{0}, {2}, {4}]}}\n",
                       groups, size(Loop::rows), size(Loop::channels), kLayerName, size(Loop::filters));
  }
  // Timeloop's inputs are what the windows read, with any padding in them.
  const auto side = [&](std::size_t axis, Loop outputs, Loop kernel) {
    return checked_add(checked_mul(size(outputs) - 1, problem.strides[axis]),
                       checked_mul(size(kernel) - 1, problem.dilations[axis])) +
           1;
  };
  text +=
      fmt::format("input: [{}, {}, {}, {}]\nlayers:\n  - op: conv\n    name: {}\n    filters: {}\n", size(Loop::batch),
                  side(0, Loop::rows, Loop::kernel_rows), side(1, Loop::columns, Loop::kernel_columns),
                  checked_mul(groups, size(Loop::channels)), kLayerName, checked_mul(groups, size(Loop::filters)));
  if (groups > 1) text += fmt::format("    groups: {}\n", groups);
  const auto pair = [&](std::string_view key, std::array<std::int64_t, 2> sides) {
    if (sides[0] > 1 || sides[1] > 1) text += fmt::format("    {}: [{}, {}]\n", key, sides[0], sides[1]);
  };
  pair("kernel", {size(Loop::kernel_rows), size(Loop::kernel_columns)});
  pair("stride", problem.strides);
  pair("dilation", problem.dilations);
  return text + "    padding: valid\n    bias: false\n";
}

std::string mapping_yaml(const Layout& layout, const Problem& problem) {
  constexpr std::string_view kLayerIndent = "      ";
  constexpr std::string_view kLevelIndent = "          ";
  std::string text = fmt::format("format_version: 1\nstages:\n  - layers: [{0}]\n    {0}:\n", kLayerName);
  std::span<const Level> inner = layout.levels;
  if (inner.front().storage.mesh.count == 1) {
    text += level_yaml(inner.front(), problem, kLayerIndent);
    inner = inner.subspan(1);
  } else {
    ByLoop<std::int64_t> whole{};
    for (const Loop loop : kLoops) whole[slot(loop)] = problem.extent(loop);
    text += tile_yaml(whole, problem, kLayerIndent);
  }
  text += fmt::format("{0}hold: []\n{0}partial_sums: off_chip\n", kLayerIndent);
  if (!inner.empty()) text += fmt::format("{}levels:\n", kLayerIndent);
  for (const Level& level : inner) {
    text += fmt::format("{}  {}:\n", kLayerIndent, yaml_scalar(level.storage.name)) +
            level_yaml(level, problem, kLevelIndent);
    const Level* const above = &level == layout.levels.data() ? nullptr : &level - 1;
    if (level.storage.mesh.count > (above == nullptr ? 1 : above->storage.mesh.count))
      text += ways_yaml(level.ways, kLevelIndent);
  }
  const bool shares_cells = layout.rows * layout.columns > layout.levels.back().storage.mesh.count;
  return text + (shares_cells ? ways_yaml(layout.cell_ways, kLayerIndent) : "");
}

}  // namespace ledge::timeloop
