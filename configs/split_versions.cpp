// Each compiler loads a model with the TFLite of its day: 14 with that of TensorFlow 2.3, 15 with 2.4, and 16 with 2.6.
// TensorFlow's runtime_version.cc says which release brought each version of each operator. Compiler 16 reads ADD 4,
// which came with 2.6, and rejects QUANTIZE 3, of 2.7. Compiler 15 rejects REVERSE_V2 3, of 2.5. The rest goes by date.
#include "configs/split_versions.hpp"

#include <array>
#include <limits>

#include "configs/split_rules.hpp"

namespace ledge {
namespace {

using ByCompiler = std::array<std::int32_t, kLastCompiler - kFirstCompiler + 1>;

/// BATCH_MATMUL, CUMSUM and BROADCAST_ARGS. Opcodes are handed out in order.
constexpr ByCompiler kNewestOpcode{126, 128, 145};

struct Versions {
  OpKind kind;
  ByCompiler newest;
};

/// Every other operator was still at version 1.
// clang-format off
constexpr auto kVersions = std::to_array<Versions>({
    {OpKind::abs, {1, 2, 4}}, {OpKind::add, {2, 3, 4}}, {OpKind::arg_max, {2, 2, 2}}, {OpKind::arg_min, {2, 2, 2}},
    {OpKind::average_pool_2d, {3, 3, 3}}, {OpKind::batch_matmul, {2, 3, 4}}, {OpKind::batch_to_space_nd, {3, 3, 3}},
    {OpKind::bidirectional_sequence_lstm, {3, 3, 3}}, {OpKind::bidirectional_sequence_rnn, {3, 3, 3}},
    {OpKind::broadcast_to, {0, 0, 3}}, {OpKind::concatenation, {3, 3, 3}}, {OpKind::conv_2d, {4, 5, 5}},
    {OpKind::depth_to_space, {1, 1, 2}}, {OpKind::depthwise_conv_2d, {6, 6, 6}}, {OpKind::dequantize, {4, 4, 4}},
    {OpKind::div, {2, 2, 2}}, {OpKind::embedding_lookup, {3, 3, 3}}, {OpKind::equal, {3, 3, 3}},
    {OpKind::fake_quant, {2, 2, 2}}, {OpKind::fill, {2, 2, 3}}, {OpKind::floor_div, {2, 2, 2}},
    {OpKind::fully_connected, {9, 9, 9}}, {OpKind::gather, {3, 4, 5}}, {OpKind::gather_nd, {2, 2, 3}},
    {OpKind::greater, {2, 2, 2}}, {OpKind::greater_equal, {2, 2, 2}}, {OpKind::l2_normalization, {2, 2, 2}},
    {OpKind::leaky_relu, {2, 2, 2}}, {OpKind::less, {2, 2, 2}}, {OpKind::less_equal, {2, 2, 2}},
    {OpKind::log_softmax, {2, 2, 2}}, {OpKind::logistic, {3, 3, 3}}, {OpKind::lstm, {4, 4, 4}},
    {OpKind::max_pool_2d, {3, 3, 3}}, {OpKind::maximum, {4, 4, 4}}, {OpKind::mean, {2, 3, 3}},
    {OpKind::minimum, {4, 4, 4}}, {OpKind::mirror_pad, {2, 2, 2}}, {OpKind::mul, {4, 4, 5}},
    {OpKind::not_equal, {3, 3, 3}}, {OpKind::pack, {3, 3, 3}}, {OpKind::pad, {2, 3, 4}}, {OpKind::padv2, {2, 3, 4}},
    {OpKind::quantize, {2, 2, 2}}, {OpKind::reduce_max, {2, 2, 3}}, {OpKind::reduce_min, {2, 2, 3}},
    {OpKind::reduce_prod, {1, 1, 2}}, {OpKind::relu, {2, 2, 3}}, {OpKind::relu6, {2, 2, 3}},
    {OpKind::resize_bilinear, {3, 3, 4}}, {OpKind::resize_nearest_neighbor, {3, 4, 4}}, {OpKind::reverse_v2, {2, 2, 3}},
    {OpKind::rnn, {3, 3, 3}}, {OpKind::rsqrt, {1, 1, 2}}, {OpKind::select, {2, 2, 2}}, {OpKind::slice, {3, 4, 5}},
    {OpKind::softmax, {3, 3, 3}}, {OpKind::space_to_batch_nd, {3, 3, 3}}, {OpKind::space_to_depth, {2, 2, 2}},
    {OpKind::sparse_to_dense, {3, 3, 3}}, {OpKind::split, {4, 4, 4}}, {OpKind::split_v, {2, 2, 2}},
    {OpKind::squared_difference, {1, 1, 2}}, {OpKind::squeeze, {1, 1, 2}}, {OpKind::strided_slice, {4, 4, 6}},
    {OpKind::sub, {3, 5, 5}}, {OpKind::sum, {2, 2, 2}}, {OpKind::svdf, {4, 4, 4}}, {OpKind::tanh, {3, 3, 3}},
    {OpKind::tile, {2, 2, 2}}, {OpKind::topk_v2, {2, 2, 2}}, {OpKind::transpose, {4, 5, 5}},
    {OpKind::transpose_conv, {3, 3, 3}}, {OpKind::unidirectional_sequence_lstm, {3, 3, 3}},
    {OpKind::unidirectional_sequence_rnn, {3, 3, 3}}, {OpKind::unpack, {4, 4, 4}},
});
// clang-format on

constexpr auto kVersionsByKind = [] {
  std::array<ByCompiler, kOpKindCount> table{};
  table.fill({1, 1, 1});
  for (const Versions& row : kVersions) table[static_cast<std::size_t>(row.kind)] = row.newest;
  return table;
}();

}  // namespace

std::int32_t newest_readable_version(OpKind kind, std::int64_t compiler) {
  const auto column = static_cast<std::size_t>(compiler - kFirstCompiler);
  const std::int32_t opcode = traits_of(kind).tflite_code;
  if (opcode < 0 || kind == OpKind::custom) return std::numeric_limits<std::int32_t>::max();
  return opcode > kNewestOpcode[column] ? 0 : kVersionsByKind[static_cast<std::size_t>(kind)][column];
}

std::int64_t first_compiler_to_map(OpKind kind, std::int32_t version) {
  // TRANSPOSE needs runtime 14, which came with compiler 16. Both earlier ones are reported to refuse these resizes.
  const bool late = kind == OpKind::transpose || (is_resize(kind) && version >= 3);
  return late ? kLastCompiler : kFirstCompiler;
}

}  // namespace ledge
