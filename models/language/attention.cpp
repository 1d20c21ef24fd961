#include "models/language/attention.hpp"

#include "models/language/rules.hpp"

namespace ledge {
namespace {

std::int64_t depth_of_head(const Shape& shape, std::int64_t heads) {
  if (shape.rank() != 3) throw InputError("it needs tensors of batch x tokens x width, not {}", to_string(shape));
  if (shape[2] % heads != 0) throw InputError("a width of {} does not divide into {} heads", shape[2], heads);
  return shape[2] / heads;
}

class AttentionWriter {
 public:
  AttentionWriter(const AttentionLayer& attention, GraphBuilder& builder) : attention_(attention), builder_(builder) {}

  Operator run(TensorId queries, TensorId keys, TensorId values) {
    const Shape asking = builder_.shape(queries);
    const Shape asked = builder_.shape(keys);
    const std::int64_t depth = depth_of_head(asking, attention_.heads);
    if (asked.inner(0) % depth != 0 || attention_.heads % (asked.inner(0) / depth) != 0) {
      throw InputError("keys of width {} make no number of heads of {} that {} query heads can share evenly",
                       asked.inner(0), depth, attention_.heads);
    }
    if (attention_.causal && asked.inner(1) < asking[1])
      throw InputError("a causal mask needs a key for each query, and {} has too few", to_string(asked));
    shared_heads_ = static_cast<std::int32_t>(asked.inner(0) / depth);
    const Attributes masked{.heads = static_cast<std::int32_t>(attention_.heads / shared_heads_),
                            .causal = attention_.causal,
                            .window = static_cast<std::int32_t>(attention_.window)};
    keys = remember("keys", split("key_heads", keys, 1));
    values = remember("values", split("value_heads", values, 1));
    queries = split("query_heads", queries, masked.heads);

    Attributes transposing = masked;
    transposing.transpose_b = true;
    TensorId last = add("scores", {.kind = OpKind::batch_matmul, .inputs = {queries, keys}, .attributes = transposing});
    last = add("softmax", {.kind = OpKind::softmax, .inputs = {last}, .attributes = masked});
    last = add("context", {.kind = OpKind::batch_matmul, .inputs = {last, values}, .attributes = masked});
    return {.kind = OpKind::reshape,
            .inputs = {last},
            .attributes = {.heads = masked.heads},
            .rule = rules::merge_heads,
            .repeats = attention_.repeats};
  }

 private:
  /// The output is of the type of the first operand.
  TensorId add(std::string_view part, Operator op) {
    op.name = fmt::format("{}/{}", attention_.name, part);
    op.repeats = attention_.repeats;
    const Tensor& first = builder_.tensor(op.inputs[0]);
    Tensor output{.name = op.name, .type = first.type, .scales = first.scales, .cache = first.cache};
    return builder_.add_operator(std::move(op), {std::move(output)});
  }

  TensorId split(std::string_view part, TensorId tensor, std::int32_t heads) {
    return add(part, {.kind = OpKind::reshape,
                      .inputs = {tensor},
                      .attributes = {.block = shared_heads_, .heads = heads},
                      .rule = rules::split_heads});
  }

  TensorId remember(std::string_view part, TensorId fresh) {
    if (!attention_.cache) return fresh;
    Shape shape = builder_.shape(fresh);
    shape.set(2, attention_.cache->extent);
    // The cache follows the batch of the model's first input, whatever that calls it.
    const std::vector<std::string>& names = builder_.tensor(builder_.graph().inputs.at(0)).axis_names;
    const TensorId past =
        builder_.add_input({.name = fmt::format("{}/past_{}", attention_.name, part),
                            .type = attention_.cache_type.value_or(builder_.tensor(fresh).type),
                            .shape = shape,
                            .scales = builder_.tensor(fresh).scales,
                            .axis_names = {names.empty() ? "" : names[0], "", attention_.cache->name, ""},
                            .cache = true});
    return add(part, {.kind = OpKind::cache_append,
                      .inputs = {past, fresh},
                      .attributes = {.window = static_cast<std::int32_t>(attention_.window)}});
  }

  const AttentionLayer& attention_;
  GraphBuilder& builder_;
  std::int32_t shared_heads_ = 1;  ///< Of keys and values.
};

}  // namespace

Operator add_attention(const AttentionLayer& attention, TensorId queries, TensorId keys, TensorId values,
                       GraphBuilder& builder) {
  return AttentionWriter(attention, builder).run(queries, keys, values);
}

void make_rope(std::int64_t heads, Operator& op, GraphBuilder& builder) {
  const Tensor input = builder.tensor(op.inputs[0]);
  // A cosine and a sine for each pair of a head's elements.
  const Shape angles{input.shape.inner(1), depth_of_head(input.shape, heads)};
  op.kind = OpKind::rope;
  op.rule = rules::rope;
  op.inputs.push_back(builder.add_weights(op.name + "/angles", angles, input.type, input.scales));
}

}  // namespace ledge
