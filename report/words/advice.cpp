#include <algorithm>
#include <array>
#include <cmath>

#include "report/advice.hpp"
#include "report/words/names.hpp"
#include "report/words/rule_table.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// "RESHAPE 'flatten' and 2 more".
std::string layers_phrase(std::span<const LayerId> layers, const Graph& graph) {
  if (layers.empty()) return "";
  return operator_and_layer(graph, layers[0]) +
         (layers.size() > 1 ? fmt::format(" and {} more", layers.size() - 1) : "");
}

std::string input_shapes_phrase(const SizedGraph& sized) {
  std::string text;
  for (const TensorId id : sized.graph->inputs) text += (text.empty() ? "" : " and ") + to_string(sized.file_shape(id));
  return text;
}

std::string spelled_out(const Change& change, const Graph& graph) {
  const auto has = [&](OpKind kind) {
    return std::ranges::any_of(change.layers, [&](LayerId layer) { return graph.operators[layer].kind == kind; });
  };
  std::vector<std::string_view> forms;
  if (has(OpKind::hard_swish)) forms.emplace_back("HARD_SWISH as x * relu6(x + 3) * (1 / 6)");
  if (has(OpKind::leaky_relu)) forms.emplace_back("LEAKY_RELU as a PRELU with one constant slope");
  return join(forms, ", and ");
}

}  // namespace

std::string_view to_string(NoteKind kind) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"tiled_upsampling", "resize_into_add", "open_batch", "open_size"});
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view axis_name(AxisKind axis) {
  if (axis == AxisKind::size) return "size";
  return axis == AxisKind::height ? "height" : "width";
}

std::string describe(const Change& change, const Evaluation& baseline) {
  const std::string where = layers_phrase(change.layers, baseline.graph());
  switch (change.kind) {
    case ChangeKind::resize: return fmt::format("Make the input {}.", input_shapes_phrase(baseline.sized));
    case ChangeKind::fix_shapes:
      if (where.empty()) return "Leave no axis of the input open.";
      return fmt::format("Fix every shape, so that {} read{} constants in place of shape arithmetic.", where,
                         change.layers.size() > 1 ? "" : "s");
    case ChangeKind::lower_version:
      return fmt::format("Write {} with operators and versions that the vendor's compiler can load.", where);
    case ChangeKind::cut_head:
      return fmt::format(
          "End the model at its head, {}, and decode in the application. That work, now {} operators, is not priced.",
          where, change.from);
    case ChangeKind::pad_channels:
      return fmt::format(
          "Before {}, pad the innermost axis (the channels) with zeros from {} to {}, and give the next "
          "layer zero weights for them.",
          where, change.from, change.to);
    case ChangeKind::pool_before_flatten:
      return fmt::format("Replace {} with global average pooling, so that the next layer reads {} values and not {}.",
                         where, format_count(change.to), format_count(change.from));
    case ChangeKind::pool_in_stages:
      return fmt::format("Put an average pooling of {1}x{1} before {0}; the mean stays the same.", where, change.to);
    case ChangeKind::spell_out_activation:
      return fmt::format("Write {}, at {}.", spelled_out(change, baseline.graph()), where);
    case ChangeKind::swap_for_relu: return fmt::format("Swap {} for ReLU or ReLU6.", where);
    case ChangeKind::resize_for_tiles:
      return fmt::format("Write the upsampling that ends at {} as a nearest-neighbour resize.", where);
    case ChangeKind::nearest_for_bilinear:
      return fmt::format("Make {} a nearest-neighbour resize{}.", where,
                         change.retraining ? "" : "; from one pixel, that is the same");
    case ChangeKind::native_dilation:
      return fmt::format("Give {} a dilation of {}, in place of the SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND around it.",
                         where, change.to);
    case ChangeKind::quantize:
      return "Quantize the whole model to int8, its inputs and outputs too; --assume-quantized advises on that "
             "model.";
    case ChangeKind::cut:
      return fmt::format("End the accelerator's part before {}, and run the rest on the host.", where);
    case ChangeKind::multiple_subgraphs: return "Let the compiler return to the accelerator after a host operator.";
    case ChangeKind::single_batch: return fmt::format("Export with a batch of 1, and run it {} times.", change.calls);
    case ChangeKind::fold_batch:
      return fmt::format("Stack the {} images into one that is {} high. Rows at the seams see the neighbouring image.",
                         change.from, change.to);
    case ChangeKind::split_input:
      return fmt::format("Cut the input on the host into {} strips, each {} wide. Overlap at the seams is not priced.",
                         change.calls, change.to);
    case ChangeKind::host_only:
      return "Run the model on the host alone: the calls and transfers cost more than the accelerator saves. The "
             "host's "
             "speed is a rough figure, so time it.";
  }
  return {};
}

std::string describe(const Note& note, const Evaluation& baseline) {
  const std::string where = note.layer == kWholeModel ? "" : layers_phrase({&note.layer, 1}, baseline.graph());
  switch (note.kind) {
    case NoteKind::tiled_upsampling:
      return fmt::format(
          "The upsampling that ends at {} holds no resize: Keras 3 writes UpSampling2D as TILEs of rank 5. "
          "The vendor's compiler {}.",
          where, note.on_host ? "maps only three dimensions, so it leaves them on the host" : "maps them at this size");
    case NoteKind::resize_into_add:
      return fmt::format(
          "{} feeds an ADD and takes its size. The vendor's compiler keeps the resize, and runs it on the {}.", where,
          note.on_host ? "host" : "accelerator");
    case NoteKind::open_batch:
      return "The batch is None, and is priced at a fixed size. The vendor's compiler needs every shape in advance: if "
             "it reports dynamic-sized tensors, export with a batch of 1, or use `ledge fix --only fix_shapes`.";
    case NoteKind::open_size:
      return "An input's size is None. The vendor's compiler refuses dynamic-sized tensors, so fix the size, as `ledge "
             "fix --size` does.";
  }
  return {};
}

std::string_view remedy(const Decision& decision, const SizedGraph& sized) {
  const Graph& graph = *sized.graph;
  if (decision.rule == Rule::rank_limit || decision.rule == Rule::batch_limit) {
    const auto is_batched = [&](TensorId id) { return sized.shapes[id].rank() > 1 && sized.shapes[id][0] > 1; };
    return std::ranges::any_of(graph.inputs, is_batched) ? "Use a batch of 1."
                                                         : "Write it with at most three dimensions above 1.";
  }
  if (decision.choice != Choice::host) return words_for(decision.rule).remedy;
  const OpKind op = graph.operators[decision.layer].kind;
  // Indices and flags have no quantized form.
  const DataType type = decision.rule == Rule::not_quantized ? graph.tensors[decision.tensor].type : DataType::float32;
  const bool unquantizable = type == DataType::int32 || type == DataType::int64 || type == DataType::boolean;
  if (const std::string_view words = words_for(decision.rule).remedy; !words.empty() && !unquantizable) return words;
  return traits_of(op).has(OpTraits::kReluVariant) ? "Swap it for an activation that the accelerator has."
                                                   : "Keep it outside the accelerator's part of the model.";
}

std::string figures_phrase(const Summary& summary, std::int64_t calls) {
  std::string text = format_time(checked_mul(calls, summary.amounts[Account::latency_ns]));
  if (summary.accelerator_operators == 0) return text + ", all on the host";
  if (summary.amounts.has_file()) {
    text += fmt::format(", a file of {}", format_bytes(summary.amounts.compiled_file()));
    if (const Bytes streamed = summary.amounts[Account::streamed_parameters])
      text += fmt::format(", {} streamed", format_bytes(streamed));
  }
  if (summary.host_operators > 0)
    text += fmt::format(", {} of {} operators on the host", summary.host_operators,
                        summary.host_operators + summary.accelerator_operators);
  return text;
}

std::string gain_phrase(const Summary& after, const Summary& before, std::int64_t calls) {
  if (after.compiles != before.compiles) {
    if (after.accelerator_operators == 0) return "no compiler is needed";
    constexpr auto kVerdicts =
        std::to_array<std::string_view>({"likely to compile", "at risk of not compiling", "expected not to compile"});
    return std::string(kVerdicts[static_cast<std::size_t>(after.compiles)]);
  }
  const auto ratio = [](std::int64_t a, std::int64_t b) {
    return static_cast<double>(a) / static_cast<double>(std::max<std::int64_t>(b, 1));
  };
  const double time =
      ratio(checked_mul(calls, after.amounts[Account::latency_ns]), before.amounts[Account::latency_ns]);
  const double file = ratio(after.amounts.compiled_file(), before.amounts.compiled_file());
  std::string text = fmt::format("{:.0f}% {} time", 100 * std::abs(1 - time), time < 1 ? "less" : "more");
  if (std::abs(1 - time) < 0.005) text = "as fast";
  if (time > 0 && time <= 0.5) text = fmt::format("{:.1f} times as fast", 1 / time);
  if (after.accelerator_operators > 0 && file > 0 && file < 0.9)
    text += fmt::format(", with a file {:.0f}% smaller", 100 * (1 - file));
  return after.compiles == Compiles::likely ? text : text + ", but may still not compile";
}

}  // namespace ledge
