#include "models/graph.hpp"

#include <array>

namespace ledge {
namespace {

struct TypeFacts {
  std::string_view name;
  Bytes bytes;
};

// clang-format off
constexpr auto kTypes = std::to_array<TypeFacts>({
    {"float32", 4}, {"float16", 2}, {"int32", 4}, {"uint8", 1}, {"int64", 8}, {"string", 1}, {"bool", 1}, {"int16", 2},
    {"complex64", 8}, {"int8", 1}, {"float64", 8}, {"complex128", 16}, {"uint64", 8}, {"resource", 4}, {"variant", 4},
    {"uint32", 4}, {"uint16", 2}, {"int4", 1}, {"bfloat16", 2},
});
// clang-format on

}  // namespace

std::string_view to_string(DataType type) { return kTypes.at(static_cast<std::size_t>(type)).name; }

Bytes element_bytes(DataType type) { return kTypes.at(static_cast<std::size_t>(type)).bytes; }

std::string_view op_name(const Operator& op) { return op.custom_name.empty() ? to_string(op.kind) : op.custom_name; }

}  // namespace ledge
