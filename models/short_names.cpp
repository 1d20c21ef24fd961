// Converters name an operator by the path of its scope, and join the paths of all that they fuse into it. The names of
// one model share most of their parts, at both ends, so a short name is made of the rarest.
#include "models/short_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kLongest = 30;

struct Use {
  int names = 0;
  const Operator* last = nullptr;
};
using Uses = std::unordered_map<std::string_view, Use>;

std::vector<std::string_view> parts_of(std::string_view name) {
  std::vector<std::string_view> parts = split(name, "/;");
  std::erase(parts, std::string_view{});
  if (parts.empty()) parts.push_back(name);
  return parts;
}

/// Its two ends, cut between characters.
std::string abridged(std::string_view text) {
  if (text.size() <= kLongest) return std::string(text);
  const auto inside_character = [&](std::size_t at) { return (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U; };
  std::size_t head = kLongest / 3;
  std::size_t tail = text.size() - (kLongest - head - 3);
  while (head > 0 && inside_character(head)) --head;
  while (tail < text.size() && inside_character(tail)) ++tail;
  return fmt::format("{}...{}", text.substr(0, head), text.substr(tail));
}

/// The rarest part; and unless that is the name's alone, the next rarest while they fit, in their order.
std::string rarest_parts(const std::vector<std::string_view>& parts, const Uses& uses) {
  std::vector<std::pair<int, std::size_t>> by_rarity;
  by_rarity.reserve(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) by_rarity.emplace_back(uses.at(parts[i]).names, i);
  std::ranges::sort(by_rarity);

  std::vector<std::size_t> kept;
  std::size_t length = 0;
  for (const auto& [names, index] : by_rarity) {
    const std::string_view part = parts[index];
    if (std::ranges::any_of(kept, [&](std::size_t other) { return parts[other] == part; })) continue;
    if (!kept.empty() && length + part.size() > kLongest) continue;
    kept.push_back(index);
    length += part.size() + 1;
    if (names == 1) break;
  }
  std::ranges::sort(kept);
  std::string text;
  for (const std::size_t index : kept) text.append(text.empty() ? "" : "/").append(parts[index]);
  return abridged(text);
}

}  // namespace

void assign_short_names(Graph& graph) {
  for (Operator& op : graph.operators) op.short_name.clear();
  const auto is_long = [](const Operator& op) { return op.name.size() > kLongest; };
  if (std::ranges::none_of(graph.operators, is_long)) return;

  Uses uses;
  std::vector<std::vector<std::string_view>> parts;
  std::unordered_set<std::string_view> taken;
  for (const Operator& op : graph.operators) {
    if (!is_long(op)) taken.insert(op.name);
    for (const std::string_view part : parts.emplace_back(parts_of(op.name))) {
      Use& use = uses[part];
      if (use.last != &op) use = {use.names + 1, &op};
    }
  }
  std::unordered_map<std::string, int> repeats;
  for (Operator& op : graph.operators) {
    if (!is_long(op)) continue;
    const std::string stem = rarest_parts(parts[&op - graph.operators.data()], uses);
    op.short_name = stem;
    while (taken.contains(op.short_name)) op.short_name = fmt::format("{}~{}", stem, ++repeats[stem] + 1);
    taken.insert(op.short_name);
    if (op.outputs.empty()) continue;
    if (Tensor& result = graph.tensors[op.outputs.front()]; result.name == op.name) result.short_name = op.short_name;
  }
}

}  // namespace ledge
