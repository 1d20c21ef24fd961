#include "support/op_kind.hpp"

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace ledge {
namespace {

using enum OpTraits::Flag;

constexpr std::int32_t kNotInTflite = -1;

constexpr std::uint8_t bits(auto... positions) { return static_cast<std::uint8_t>(((1 << positions) | ...)); }

OpKind kind_of(const OpTraits& row) { return static_cast<OpKind>(&row - kOpTraits.data()); }

}  // namespace

constexpr std::array<OpTraits, kOpKindCount> kOpTraits{{
#define LEDGE_OP(enumerator, text, code, kind_of_work, rule, ...) \
  {.name = (text), .tflite_code = (code), .work = WorkKind::kind_of_work, .shape = ShapeRule::rule, __VA_ARGS__},
#include "support/op_kind.def"
#undef LEDGE_OP
}};

std::span<const std::string_view> op_kind_names() {
  static constexpr auto kNames = [] {
    std::array<std::string_view, kOpKindCount> names{};
    std::ranges::transform(kOpTraits, names.begin(), &OpTraits::name);
    return names;
  }();
  return kNames;
}

std::optional<OpKind> find_op_kind(std::string_view name) {
  const auto index = find_name(name, op_kind_names());
  return index ? std::optional{static_cast<OpKind>(*index)} : std::nullopt;
}

OpKind op_kind_of_tflite(std::int32_t code) {
  const auto row = std::ranges::find(kOpTraits, code, &OpTraits::tflite_code);
  return code < 0 || row == kOpTraits.end() ? OpKind::unknown : kind_of(*row);
}

OpKind op_kind_of_onnx(std::string_view type) {
  static const auto kinds = [] {
    std::map<std::string_view, OpKind> all;
    for (const OpTraits& row : kOpTraits) {
      if (row.onnx.empty()) continue;
      for (const std::string_view name : split(row.onnx, " ")) all[name] = kind_of(row);
    }
    return all;
  }();
  const auto found = kinds.find(type);
  return found == kinds.end() ? OpKind::unknown : found->second;
}

}  // namespace ledge
