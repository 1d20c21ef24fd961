#include "report/words/causes.hpp"

#include <algorithm>

#include "report/text/table.hpp"
#include "report/words/array_causes.hpp"
#include "report/words/names.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"

namespace ledge {
namespace {

std::string_view figure_words(Figure figure) {
  switch (figure) {
    case Figure::compiled_file: return "The compiled file";
    case Figure::latency: return "The latency";
    case Figure::streamed_parameters: return "The amount of streamed parameters";
    case Figure::instructions: return "The instruction stream";
    case Figure::spill: return "The amount spilled off chip";
  }
  return {};
}

/// For a cost that was booked at a layer where its rule recorded no decision.
std::string describe_charge(const Cause& cause, const Explanation& explanation) {
  const CauseSite site = site_of(cause, explanation);
  const auto words = [&](std::int64_t number) {
    return describe(Decision{.layer = site.layer, .rule = cause.rule, .needed = number, .available = number},
                    site.evaluation.sized);
  };
  // There is no decision to take numbers from, so the rule's sentence serves only if it quotes none.
  if (words(0) == words(1)) return words(0);
  return fmt::format("This layer's share of the cost of '{}'.", label(cause.rule));
}

/// The layers by name, those with the most parameters first.
std::string weights_of(std::span<const LayerId> layers, const Evaluation& evaluation) {
  constexpr std::size_t kNamedLayers = 6;
  std::vector<const Step*> steps;
  for (const Step& step : evaluation.program.steps) {
    if (std::ranges::binary_search(layers, step.layer)) steps.push_back(&step);
  }
  std::ranges::stable_sort(steps, std::greater{}, &Step::parameter_bytes);
  std::string text;
  for (const Step* step : std::span(steps).first(std::min(steps.size(), kNamedLayers))) {
    text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", layer_title(evaluation.graph(), step->layer),
                        format_bytes(step->parameter_bytes));
  }
  if (steps.size() <= kNamedLayers) return text;
  return text + " and " + counted(static_cast<std::int64_t>(steps.size() - kNamedLayers), "other layer");
}

/// On an array, weights and activations compete for one memory.
std::string activations_change(const Explanation& explanation) {
  const Bytes before = explanation.before->evaluation.program.activation_peak_per_core;
  const Bytes after = explanation.after->evaluation.program.activation_peak_per_core;
  if (before == after) return "";
  return fmt::format(", while the peak of the activations goes from {} to {}", format_bytes(before),
                     format_bytes(after));
}

}  // namespace

std::string layer_title(const Graph& graph, LayerId layer) {
  if (layer == kWholeModel) return "the whole model";
  return operator_and_layer(graph, layer);
}

CauseSite site_of(const Cause& cause, const Explanation& explanation) {
  if (cause.after_layer == kAbsentLayer) return {explanation.before->evaluation, cause.before_layer};
  return {explanation.after->evaluation, cause.after_layer};
}

std::string side_name(const Explanation& explanation, bool after) {
  constexpr std::size_t kLongestName = 32;
  if (explanation.flags.size() != 1) return after ? "after" : "before";
  const PairedFlag& flag = explanation.flags.front();
  const std::string& value = after ? flag.after : flag.before;
  if (flag.name.starts_with('-')) return (after ? "with " : "without ") + flag.name;
  if (value.empty()) return "as stored";
  return short_name(flag.name == "model" || flag.name == "config" ? value : flag.name + ' ' + value, kLongestName);
}

std::string describe(const Cause& cause, const Explanation& explanation) {
  const auto words = [&](const Decision* decision, LayerId layer, const Evaluation& side) {
    return decision == nullptr ? describe_on_array(cause.rule, layer, side) : describe(*decision, side.sized);
  };
  const std::string before = words(cause.before, cause.before_layer, explanation.before->evaluation);
  const std::string after = words(cause.after, cause.after_layer, explanation.after->evaluation);
  // Without a decision, a side may pay under the rule and still have nothing to say.
  const std::string_view only = cause.before != nullptr || cause.after != nullptr ? "only " : "";
  if (before == after) return after.empty() ? describe_charge(cause, explanation) : after;
  if (after.empty()) return fmt::format("[{}{}] {}", only, side_name(explanation, false), before);
  if (before.empty()) return fmt::format("[{}{}] {}", only, side_name(explanation, true), after);
  return fmt::format("[{}] {} [{}] {}", side_name(explanation, false), before, side_name(explanation, true), after);
}

std::string describe(const Movement& movement, const Explanation& explanation) {
  const auto format = movement.figure == Figure::latency ? format_time : format_bytes;
  const std::int64_t before = amount_of(movement.figure, explanation.before->evaluation.summary().amounts);
  const std::int64_t after = amount_of(movement.figure, explanation.after->evaluation.summary().amounts);
  std::string text = fmt::format("{} {} from {} to {}", figure_words(movement.figure),
                                 after > before ? "grows" : "shrinks", format(before), format(after));
  if (movement.against_work) text += fmt::format(", although there is {} arithmetic", after > before ? "less" : "more");
  const CauseGroup& group = *std::ranges::find(explanation.groups, movement.cause->rule, &CauseGroup::rule);
  const CauseSite site = site_of(*movement.cause, explanation);
  text +=
      fmt::format(". The main cause is '{}' ({}), {} {}.", label(group.rule),
                  signed_text(amount_of(movement.figure, group.delta), format),
                  group.causes.size() == 1 ? "at" : "most of all at", layer_title(site.evaluation.graph(), site.layer));
  const Decision* const decision = after > before ? movement.cause->after : movement.cause->before;
  if (movement.figure == Figure::spill && decision != nullptr && decision->tensor != kNoTensor) {
    const Evaluation& side = (after > before ? explanation.after : explanation.before)->evaluation;
    text += fmt::format(" The tensor is '{}', {}.", tensor_label(side.graph(), decision->tensor),
                        to_string(side.sized.file_shape(decision->tensor)));
  } else if (movement.against_work && group.layers_before != group.layers_after) {
    text += fmt::format(" It now affects {} instead of {}.", counted(group.layers_after, "layer"), group.layers_before);
  }
  return text;
}

std::string describe(const KnockOn& effect, const Explanation& explanation) {
  const Graph& graph = explanation.after->evaluation.graph();
  std::string layers = layer_title(graph, effect.layers.front());
  if (effect.layers.size() > 1) layers += " and " + counted(std::ssize(effect.layers) - 1, "other layer");
  std::string origin;
  const bool of_cache = effect.kind == KnockOnKind::left_cache || effect.kind == KnockOnKind::entered_cache;
  if (of_cache && !explanation.after->hardware.has_vendor_compiler()) {
    layers = weights_of(effect.layers, explanation.after->evaluation);
    origin = activations_change(explanation);
  } else if (effect.origin != nullptr) {
    const CauseSite site = site_of(*effect.origin, explanation);
    origin = fmt::format(", because of the change at {} ({})", layer_title(site.evaluation.graph(), site.layer),
                         label(effect.origin->rule));
  }
  const std::string streamed = format_bytes(std::abs(effect.delta[Account::streamed_parameters]));
  const std::string time = signed_text(effect.delta[Account::latency_ns], format_time);
  switch (effect.kind) {
    case KnockOnKind::left_cache:
      return fmt::format(
          "The parameters of {} leave the on-chip cache{}: {} are now streamed in for every inference ({}).", layers,
          origin, streamed, time);
    case KnockOnKind::entered_cache:
      return fmt::format(
          "The parameters of {} now fit the on-chip cache{}: {} are no longer streamed in for every "
          "inference ({}).",
          layers, origin, streamed, time);
    case KnockOnKind::followed_to_host: return fmt::format("The host now runs {} too{} ({}).", layers, origin, time);
    case KnockOnKind::returned_from_host:
      return fmt::format("The accelerator now runs {} too{} ({}).", layers, origin, time);
  }
  return {};
}

std::string describe(const Amounts& delta) {
  std::string text;
  const auto add = [&](std::int64_t value, std::string (*format)(std::int64_t), std::string_view words) {
    if (value != 0) text += fmt::format("{}{}{}", text.empty() ? "" : ", ", signed_text(value, format), words);
  };
  add(delta[Account::cached_parameters], format_bytes, " cached");
  add(delta[Account::streamed_parameters], format_bytes, " streamed");
  add(delta[Account::instructions], format_bytes, " of instructions");
  add(delta[Account::spill], format_bytes, " spilled");
  add(delta[Account::file_overhead], format_bytes, " of file");
  add(delta[Account::cycles], format_count, " cycles");
  add(delta[Account::latency_ns], format_time, "");
  return text.empty() ? "its cost is counted under the other causes" : text;
}

std::string signed_text(std::int64_t value, std::string (*format)(std::int64_t)) {
  return value == 0 ? "0" : (value > 0 ? '+' : '-') + format(std::abs(value));
}

std::string format_energy(double picojoules) {
  constexpr std::array<std::string_view, 5> kNames{"pJ", "nJ", "uJ", "mJ", "J"};
  if (picojoules == 0) return "-";
  std::size_t unit = 0;
  for (; picojoules >= 999.5 && unit + 1 < kNames.size(); ++unit) picojoules /= 1000;
  return fmt::format("{:.3g} {}", picojoules, kNames[unit]);
}

std::string format_power(double watts) {
  if (watts == 0) return "-";
  if (watts >= 0.9995) return fmt::format("{:.2f} W", watts);
  return watts >= 0.9995e-3 ? fmt::format("{:.3g} mW", watts * 1e3) : fmt::format("{:.3g} uW", watts * 1e6);
}

std::string format_area(double square_millimetres) {
  return square_millimetres == 0 ? "-" : fmt::format("{:.2f} mm2", square_millimetres);
}

std::string format_share(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace ledge
