#include "models/tflite/custom_operators.hpp"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "models/shapes/shape_context.hpp"

namespace ledge {
namespace {

/// MediaPipe stores a C struct of 32-bit integers: the padding (1 is same, 2 valid), the strides, and for a pool its
/// window, each with the width first.
void read_window(std::span<const std::uint8_t> options, std::size_t fields, OpKind kind, Operator& op) {
  std::vector<std::int32_t> stored(fields);
  if (options.size() < fields * sizeof(std::int32_t)) return;
  std::memcpy(stored.data(), options.data(), fields * sizeof(std::int32_t));
  for (std::int32_t& field : stored) field = flatbuffers::EndianScalar(field);
  if (std::ranges::min(stored) < 1 || stored[0] > 2) return;
  stored.resize(5, 1);
  op.kind = kind;
  op.attributes.padding = stored[0] == 1 ? Padding::same : Padding::valid;
  op.attributes.column_stride = stored[1];
  op.attributes.row_stride = stored[2];
  op.attributes.window_columns = stored[3];
  op.attributes.window_rows = stored[4];
}

/// Boxes, classes, scores and their count, for the `block` best detections.
void detections(const ShapeContext& s) {
  const std::int64_t batch = s.in(0).inner(2);
  s.out(0) = {batch, s.options().block, 4};
  s.out(1) = s.out(2) = {batch, s.options().block};
  s.out(3) = {1};
}

void read_detections(std::span<const std::uint8_t> options, Operator& op) {
  constexpr std::size_t kMostBytes = 4096;  // Operators may share their options, and each verifies them again.
  std::vector<std::uint8_t> visited;
  if (options.empty() || options.size() > kMostBytes || op.inputs.empty() || op.outputs.size() != 4) return;
  const std::vector<std::uint8_t> aligned(options.begin(), options.end());
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size(), &visited)) return;
  const flexbuffers::Map map = flexbuffers::GetRoot(aligned).AsMap();
  const auto count = [&](const char* key) -> std::int64_t { return map[key].IsIntOrUint() ? map[key].AsInt32() : 0; };
  const std::int64_t most = count("max_detections") * std::max<std::int64_t>(count("max_classes_per_detection"), 1);
  if (most < 1 || most > limits::kExtent) return;
  op.attributes.block = static_cast<std::int32_t>(most);
  op.rule = detections;
}

}  // namespace

void read_custom_operator(std::span<const std::uint8_t> options, Operator& op) {
  if (op.custom_name == "Convolution2DTransposeBias") read_window(options, 3, OpKind::transpose_conv_bias, op);
  if (op.custom_name == "MaxPoolingWithArgmax2D") read_window(options, 5, OpKind::max_pool_with_argmax, op);
  if (op.custom_name == "MaxUnpooling2D") read_window(options, 5, OpKind::max_unpool, op);
  if (op.custom_name == "TFLite_Detection_PostProcess") read_detections(options, op);
}

}  // namespace ledge
