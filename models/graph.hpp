#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/ids.hpp"
#include "support/op_kind.hpp"
#include "support/shape.hpp"
#include "support/sparsity.hpp"
#include "support/units.hpp"

namespace ledge {

/// The values are TFLite's, up to `float8_e5m2`.
// clang-format off
enum class DataType : std::uint8_t {
  float32, float16, int32, uint8, int64, string, boolean, int16, complex64, int8, float64, complex128, uint64,
  resource, variant, uint32, uint16, int4, bfloat16, int2, uint4, float8, float8_e5m2, uint2, float4,
};
// clang-format on

std::string_view to_string(DataType type);
Bytes element_bytes(DataType type);
/// Where elements are packed, as two of int4 are in a byte.
int element_bits(DataType type);

enum class Padding : std::uint8_t { same, valid, given };

struct Tensor {
  std::string name;
  DataType type = DataType::int8;
  Shape shape;                 ///< At the size in the file.
  std::uint8_t open_axes = 0;  ///< One bit for each axis that the file leaves open (`None`).
  bool constant = false;
  bool variable = false;                ///< State that outlives an inference.
  std::int32_t buffer = -1;             ///< Constants with the same index share their stored bytes.
  std::int32_t scales = 0;              ///< Quantization scales: 0 none, 1 for the tensor, more for one a channel.
  std::vector<std::int64_t> values;     ///< Only of the small integer constants that shapes need.
  std::vector<double> fractions;        ///< The same for real ones.
  bool channels_first = false;          ///< The file has the channels on axis 1; `shape` has them last.
  std::vector<std::string> axis_names;  ///< The named dimensions of an input, in the file's layout.
  std::string short_name;               ///< That of the operator that it is named after, if that has one.
  bool cache = false;                   ///< Keys or values of attention, which stay from one inference to the next.
  std::optional<DataType> stored_as;    ///< The type of the constant that it is only converted or rearranged from.
};

/// The options of every kind of operator; each uses a few.
struct Attributes {
  Padding padding = Padding::valid;
  std::int32_t row_stride = 1;
  std::int32_t column_stride = 1;
  std::int32_t row_dilation = 1;
  std::int32_t column_dilation = 1;
  std::int32_t window_rows = 1;
  std::int32_t window_columns = 1;
  std::int32_t axis = 0;
  bool fused_activation = false;
  bool round_up = false;  ///< A last window that hangs over the edge still gives an output.
  bool keep_dims = false;
  bool align_corners = false;
  bool half_pixel_centers = false;
  std::array<std::int32_t, 4> pads{};  ///< Top, left, bottom and right, for `Padding::given`.
  bool ceil_mode = false;              ///< A window may start inside the map and hang over its end.
  bool transpose_a = false;
  bool transpose_b = false;
  bool channels_first = false;            ///< SHAPE reports its operand with the channels on axis 1.
  std::int32_t end_axis = limits::kRank;  ///< SHAPE reports the axes from `axis` up to this one.
  std::int32_t block = 1;                 ///< Also the rank of an SVDF.
  std::int32_t batch_dims = 0;
  std::int32_t begin_mask = 0;
  std::int32_t end_mask = 0;
  std::int32_t ellipsis_mask = 0;
  std::int32_t new_axis_mask = 0;
  std::int32_t shrink_axis_mask = 0;
  bool end_is_offset = false;
  bool time_major = false;         ///< A recurrent layer's sequence has its steps on axis 0, and its batch on axis 1.
  bool merge_outputs = false;      ///< A bidirectional layer joins its two directions in one output.
  bool allow_zero = false;         ///< A 0 in a RESHAPE's target is an extent of 0, not the input's.
  std::vector<std::int32_t> axes;  ///< Those that are squeezed, added or sliced; or an old RESHAPE's target.
  // Attention and experts.
  std::int32_t heads = 1;   ///< Query heads that share one head of keys and values.
  bool causal = false;      ///< A token sees none that comes after it.
  std::int32_t window = 0;  ///< The most keys that a token sees, its own included; 0 is no limit.
  std::int32_t experts_per_token = 1;
  // How the operator follows the input size, where its format says so.
  bool global = false;  ///< The window is the whole map.
  double row_scale = 0;
  double column_scale = 0;
  TensorId like = kNoTensor;         ///< A resize takes this tensor's rows and columns.
  std::optional<Sparsity> sparsity;  ///< Of a product's weights, if the model says.
};

struct ShapeContext;

/// Sets an operator's output shapes, and its nest if its kind multiplies. See models/shapes/shape_context.hpp.
using ShapeFunction = void (*)(const ShapeContext&);

/// Whatever the format, operands come in TFLite's order. An omitted optional input is `kNoTensor`.
struct Operator {
  OpKind kind = OpKind::unknown;
  std::string name;         ///< Unique in the graph.
  std::string custom_name;  ///< What the file calls a custom or unknown operator.
  std::int32_t version = 1;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Attributes attributes;
  /// Indices into the main graph's `bodies`. IF has its then and else branches, and CASE all of its own; both pass
  /// them the operands after the first. WHILE has its condition and its body. A call or a composite has one.
  std::vector<std::int32_t> bodies;
  ShapeFunction rule = nullptr;  ///< A reader's own, in place of the rule of the kind.
  bool controlled = false;       ///< It came from a loop, or from a branch that the data chooses.
  bool shape_guessed = false;    ///< It has no rule, and the file gives no shape for an output.
  std::string short_name;        ///< For reports, if `name` is long. It too is unique.
  /// An operator with a newer opcode, such as a composite, whose body was put in line and starts with this one.
  std::optional<OpKind> wrapper;
  /// It stands for this many operators, one in each of a stack of equal blocks, with constants and a cache of its own.
  std::int32_t repeats = 1;
};

/// What reports call the operator.
inline const std::string& brief_name(const Operator& op) { return op.short_name.empty() ? op.name : op.short_name; }

/// The operand at `index`, or `kNoTensor`.
inline TensorId operand(const Operator& op, std::size_t index) {
  return index < op.inputs.size() ? op.inputs[index] : kNoTensor;
}

/// The operand that holds the data, as opposed to weights, axes or sizes.
inline TensorId data_operand(const Operator& op) { return operand(op, traits_of(op.kind).data_operand); }

/// A way in which a result may be wrong, which its report must say first.
enum class CaveatKind : std::uint8_t {
  guessed_shape,   ///< Neither a rule nor the file gives the layer's output at this size.
  work_left_out,   ///< The layer's arithmetic is unknown, so only a pass over its output is priced.
  branch_assumed,  ///< The data chooses the branch. The costliest that works is priced: `count`, from 0 ("then").
  trips_assumed,   ///< The data ends the loop. `count` trips are priced, for want of `ModelOptions::trips`.
  trips_given,     ///< The same, with the user's count.
};

struct Caveat {
  LayerId layer = kWholeModel;
  CaveatKind kind{};
  std::int64_t count = 0;
};

/// Something that was so at the size at which a graph was laid out, and that its operators rest on.
struct Premise {
  TensorId tensor = kNoTensor;
  int axis = -1;               ///< If not negative, `values` holds the extent of this axis.
  std::vector<double> values;  ///< Otherwise the tensor's contents.
};

/// One shape for each input of the graph, in the file's layout.
using InputShapes = std::vector<Shape>;

/// A network without its weights. Operators are in an order in which they can run.
struct Graph {
  std::string name;  ///< The path or example name that the user gave.
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::vector<std::string> warnings;  ///< What the file holds that is not modelled.
  bool open_size = false;             ///< The file leaves an input's size open, so its shape is a stand-in.
  bool literal_when_open = false;     ///< Along its open axes the file works as written, and a tensor may be empty.

  /// What `Operator::bodies` names, each with tensors, inputs and outputs of its own. A `Model` has none left: it
  /// puts the chosen branch, and every trip of a loop, in line among its operators.
  std::vector<Graph> bodies;
  std::vector<Caveat> caveats;
  std::vector<Premise> premises;
  bool one_size = false;  ///< The operators hold at this input size alone.
  /// Lays the network out afresh, for a size at which the premises fail. Throws InputError.
  std::function<Graph(const InputShapes&)> at_size;
};

/// "CONV_2D", or the file's own name for a custom or unknown operator.
std::string_view op_name(const Operator& op);

Shape to_channels_first(const Shape& shape);
Shape to_channels_last(const Shape& shape);

/// The shape in the layout of the model's file.
inline Shape file_layout(const Tensor& tensor, const Shape& shape) {
  return tensor.channels_first ? to_channels_first(shape) : shape;
}

/// Throws InputError past the limits.
void check_counts(std::size_t operators, std::size_t tensors);

/// Refuses a graph that is past a limit, or whose operators cannot run in their order. Makes their names unique, and
/// marks as constant what nothing computes.
void check_graph(Graph& graph);

}  // namespace ledge
