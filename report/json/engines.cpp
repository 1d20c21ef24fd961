#include "report/engines.hpp"
#include "report/json/document.hpp"
#include "report/words/rules.hpp"
#include "support/unicode.hpp"

namespace ledge {
namespace {

constexpr std::array<std::string_view, 7> kTrackNames{"layers",           "arrays",     "DMA inputs", "DMA weights",
                                                      "DMA partial sums", "DMA stores", "host"};

std::string span_name(const Span& span, const Graph& graph) {
  if (span.kind == SpanKind::stall) return fmt::format("stall: {}", to_string(span.cause));
  const bool own_name =
      span.kind == SpanKind::transfer ? span.rule != Rule::memory_stall : span.rule == Rule::call_overhead;
  return std::string(own_name ? label(span.rule) : layer_name(graph, span.layer));
}

}  // namespace

std::string trace_json(const Timeline& timeline, const Evaluation& evaluation) {
  // One event at a time, since a document of them all would take many times the file's size.
  std::string text = R"({"format_version":1,"displayTimeUnit":"ns","traceEvents":[)";
  const auto add = [&text](const Json& event) {
    text += '\n' + escape_unicode_controls(event.dump(-1, ' ', false, Json::error_handler_t::replace)) + ',';
  };
  for (std::size_t track = 0; track < kTrackNames.size(); ++track) {
    add({{"ph", "M"},
         {"pid", 1},
         {"tid", track + 1},
         {"name", "thread_name"},
         {"args", {{"name", kTrackNames[track]}}}});
  }
  // Perfetto keeps whole nanoseconds, and drops a span that overlaps its neighbour once rounded.
  const auto nanoseconds = [&](Cycles cycles) {
    return static_cast<double>(checked_round(static_cast<double>(cycles) * 1e9 / evaluation.hardware->clock_hz));
  };
  for (const Span& span : timeline.spans) {
    Json arguments{{"layer", layer_name(evaluation.graph(), span.layer)}, {"cycles", span.end - span.start}};
    if (span.bytes > 0) arguments["bytes"] = span.bytes;
    add({{"ph", "X"},
         {"pid", 1},
         {"tid", static_cast<int>(span.track) + 1},
         {"name", span_name(span, evaluation.graph())},
         {"ts", nanoseconds(span.start) / 1e3},
         {"dur", (nanoseconds(span.end) - nanoseconds(span.start)) / 1e3},
         {"args", std::move(arguments)}});
  }
  text.pop_back();
  return text + "\n]}\n";
}

std::string pe_check_json(const PeCheck& check) {
  Json json = new_document();
  json["folds"] = check.folds;
  json["cycles"] = {{"clocked", check.clocked_cycles}, {"formula", check.formula_cycles}};
  json["wrong_outputs"] = check.wrong_outputs;
  return to_text(json);
}

}  // namespace ledge
