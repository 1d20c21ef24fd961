#include "models/language/architecture.hpp"

#include <algorithm>

#include "models/language/attention.hpp"
#include "models/language/rules.hpp"

namespace ledge {
namespace {

constexpr std::int64_t kUsualEncoderTokens = 128;

class TransformerWriter {
 public:
  explicit TransformerWriter(const Architecture& architecture) : model_(architecture) {}

  Graph run() {
    const bool norms_after = model_.family == Family::text_encoder;
    TensorId state = model_.family == Family::image_encoder ? embed_patches() : embed_tokens();
    if (norms_after) state = norm("embedding_norm", state);
    for (const Blocks& blocks : model_.stacks) {
      prefix_ = model_.stacks.size() > 1 && blocks.window > 0 ? "sliding_block/" : "block/";
      repeats_ = static_cast<std::int32_t>(blocks.count);
      const auto residual = [&](const std::string& name, const auto& branch) {
        const TensorId result = branch(norms_after ? state : norm(name + "_norm", state));
        state = add(name + "_add", {.kind = OpKind::add, .inputs = {result, state}});
        if (norms_after) state = norm(name + "_norm", state);
      };
      residual("attention", [&](TensorId in) { return attend(in, blocks.window); });
      residual("mlp", [&](TensorId in) { return model_.experts > 0 ? mix_experts(in) : feed_forward(in); });
    }
    prefix_.clear();
    repeats_ = 1;
    if (!norms_after) state = norm("final_norm", state);
    Graph& graph = builder_.graph();
    if (model_.family == Family::decoder) {
      graph.outputs = {dense("lm_head", state, model_.vocabulary, false, model_.type)};
    } else {
      graph.outputs = {state, pool(state)};
    }
    return std::move(graph);
  }

 private:
  static std::int32_t scales_of(DataType type) { return type == DataType::int8 ? 1 : 0; }

  TensorId add(std::string_view name, Operator op) {
    op.name = prefix_ + std::string(name);
    op.repeats = repeats_;
    Tensor output{.name = op.name, .type = model_.type, .scales = scales_of(model_.type)};
    return builder_.add_operator(std::move(op), {std::move(output)});
  }

  TensorId constant(std::string_view layer, std::string_view part, const Shape& shape, DataType type) {
    return builder_.add_weights(fmt::format("{}{}/{}", prefix_, layer, part), shape, type, scales_of(type));
  }

  std::int64_t width_of(TensorId tensor) const { return builder_.shape(tensor).inner(0); }

  TensorId dense(std::string_view name, TensorId in, std::int64_t units, bool bias, DataType type) {
    Operator op{.kind = OpKind::fully_connected,
                .inputs = {in, constant(name, "weights", {units, width_of(in)}, type)},
                .attributes = {.keep_dims = true}};
    if (bias) op.inputs.push_back(constant(name, "bias", {units}, model_.type));
    return add(name, std::move(op));
  }

  /// `span` is how many elements it normalises together, if not the whole width.
  TensorId norm(std::string_view name, TensorId in, std::int64_t span = 0) {
    const Shape shape{span > 0 ? span : width_of(in)};
    Operator op{.kind = model_.norm, .inputs = {in, constant(name, "gain", shape, model_.type)}};
    if (model_.norm == OpKind::layer_normalization) op.inputs.push_back(constant(name, "bias", shape, model_.type));
    return add(name, std::move(op));
  }

  TensorId add_positions(TensorId in, std::int64_t positions) {
    const TensorId table = constant("positions", "table", {builder_.shape(in)[1], model_.width}, model_.type);
    return add("positions", {.kind = OpKind::add,
                             .inputs = {in, table},
                             .attributes = {.window = static_cast<std::int32_t>(positions)},
                             .rule = rules::add_positions});
  }

  TensorId embed_tokens() {
    const bool decodes = model_.family == Family::decoder;
    const TensorId ids =
        builder_.add_input({.name = "input_ids",
                            .type = DataType::int32,
                            .shape = {1, decodes ? 1 : std::min(kUsualEncoderTokens, model_.positions)},
                            .axis_names = {"batch", std::string(kTokensDimension)}});
    const TensorId table = constant("embedding", "table", {model_.vocabulary, model_.width}, model_.type);
    TensorId state = add("embedding", {.kind = OpKind::embedding_lookup, .inputs = {ids, table}});
    if (!decodes) {
      const TensorId segment = constant("token_type", "row", {model_.width}, model_.type);
      state = add("token_type", {.kind = OpKind::add, .inputs = {state, segment}});
    }
    return model_.positions > 0 ? add_positions(state, model_.positions) : state;
  }

  TensorId embed_patches() {
    const auto [rows, columns] = model_.patch;
    const TensorId image = builder_.add_input({.name = "pixel_values",
                                               .type = model_.type,
                                               .shape = {1, model_.image[0], model_.image[1], model_.channels},
                                               .scales = scales_of(model_.type),
                                               .channels_first = true,
                                               .axis_names = {"batch", "", "height", "width"}});
    const TensorId filter = constant("patches", "weights", {model_.width, rows, columns, model_.channels}, model_.type);
    TensorId state =
        add("patches", {.kind = OpKind::conv_2d,
                        .inputs = {image, filter, constant("patches", "bias", {model_.width}, model_.type)},
                        .attributes = {.row_stride = static_cast<std::int32_t>(rows),
                                       .column_stride = static_cast<std::int32_t>(columns)}});
    state = add("patch_tokens", {.kind = OpKind::reshape, .inputs = {state}, .rule = rules::patches_to_tokens});
    state = add("class_token", {.kind = OpKind::concatenation,
                                .inputs = {constant("class_token", "row", {1, 1, model_.width}, model_.type), state},
                                .attributes = {.axis = 1},
                                .rule = rules::prepend_token});
    return add_positions(state, builder_.shape(state)[1]);
  }

  /// Queries or keys.
  TensorId project(const std::string& name, TensorId in, std::int64_t heads) {
    in = dense(name + "_proj", in, checked_mul(heads, model_.head_depth), model_.qkv_bias, model_.block_weights);
    if (model_.norms_heads) in = norm(name + "_norm", in, model_.head_depth);
    if (model_.family != Family::decoder || model_.positions > 0) return in;
    Operator rope{.name = prefix_ + name + "_rope", .inputs = {in}};
    make_rope(heads, rope, builder_);
    return add(name + "_rope", std::move(rope));
  }

  TensorId attend(TensorId in, std::int64_t window) {
    const TensorId queries = project("q", in, model_.heads);
    const TensorId keys = project("k", in, model_.key_value_heads);
    const TensorId values = dense("v_proj", in, width_of(keys), model_.qkv_bias, model_.block_weights);
    AttentionLayer attention{
        .name = prefix_ + "attention", .heads = model_.heads, .window = window, .repeats = repeats_};
    attention.causal = model_.family == Family::decoder;
    if (attention.causal) attention.cache = {std::string(kContextDimension), 0};
    const TensorId mixed = add("attention", add_attention(attention, queries, keys, values, builder_));
    return dense("o_proj", mixed, model_.width, model_.output_bias, model_.block_weights);
  }

  /// `product` adds a layer of that name, input and width.
  template <typename Product>
  TensorId widen_and_narrow(TensorId in, const Product& product) {
    TensorId inner = product("up_proj", in, model_.inner_width);
    const TensorId activated = add(
        "activation",
        {.kind = model_.activation, .inputs = {model_.gated ? product("gate_proj", in, model_.inner_width) : inner}});
    inner = model_.gated ? add("gating", {.kind = OpKind::mul, .inputs = {activated, inner}}) : activated;
    return product("down_proj", inner, model_.width);
  }

  TensorId feed_forward(TensorId in) {
    return widen_and_narrow(in, [this](std::string_view name, TensorId from, std::int64_t units) {
      return dense(name, from, units, model_.mlp_bias, model_.block_weights);
    });
  }

  TensorId mix_experts(TensorId in) {
    const TensorId scores =
        add("routing", {.kind = OpKind::softmax, .inputs = {dense("router", in, model_.experts, false, model_.type)}});
    const Attributes routed{.experts_per_token = static_cast<std::int32_t>(model_.experts_per_token), .like = scores};
    const TensorId rows =
        add("dispatch",
            {.kind = OpKind::expert_dispatch, .inputs = {in, scores}, .attributes = routed, .rule = rules::dispatch});
    const TensorId results = widen_and_narrow(rows, [&](std::string_view name, TensorId from, std::int64_t units) {
      const TensorId weights = constant(name, "weights", {model_.experts, width_of(from), units}, model_.block_weights);
      return add(name, {.kind = OpKind::batch_matmul,
                        .inputs = {from, weights},
                        .attributes = routed,
                        .rule = rules::expert_product});
    });
    return add("combine", {.kind = OpKind::expert_combine, .inputs = {results, scores}, .rule = rules::combine});
  }

  TensorId pool(TensorId in) {
    const TensorId first =
        add("first_token", {.kind = OpKind::slice,
                            .inputs = {in, builder_.add_integers({0, 0, 0}), builder_.add_integers({-1, 1, -1})},
                            .rule = rules::first_token});
    return add("pooled",
               {.kind = OpKind::tanh, .inputs = {dense("pooler", first, model_.pooled_width, true, model_.type)}});
  }

  const Architecture& model_;
  GraphBuilder builder_;
  std::string prefix_;  ///< Of the names in the current block.
  std::int32_t repeats_ = 1;
};

}  // namespace

Graph transformer_graph(const Architecture& architecture) { return TransformerWriter(architecture).run(); }

}  // namespace ledge
