#include <cmath>

#include "report/estimate.hpp"
#include "report/text/table.hpp"
#include "report/vendor.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

std::string memory_table(const CompiledModel& compiled) {
  const CompiledCall total = compiled.total();
  Table table("lr");
  table.add({"Cached parameters", format_bytes(total.cached_parameters)});
  table.add({"Streamed parameters", format_bytes(total.streamed_parameters)});
  table.add({"  relayout matrices within both", format_bytes(total.selection_matrices)});
  table.add({"Instructions, sent with every inference", format_bytes(total.run_instructions)});
  table.add({"Instructions that fill the cache", format_bytes(total.cache_instructions)});
  table.add({"Activations in the fullest core", format_bytes(total.activation_peak_per_core)});
  table.add({"Scratch for spilled activations", format_bytes(total.scratch)});
  table.add({"Edge TPU subgraphs", format_count(std::ssize(compiled.calls))});
  table.add({"Operators on the host", format_count(compiled.host_operator_count())});
  return table.render();
}

std::string link_table(const CompiledModel& compiled, const LinkTime& time) {
  const CompiledCall total = compiled.total();
  Table table("lrr");
  const auto add = [&table](std::string what, Bytes bytes, Nanoseconds taken) {
    table.add({std::move(what), format_bytes(bytes), format_time(taken)});
  };
  table.add({"call overhead", "", format_time(time.calls)});
  add("instructions", total.run_instructions, time.instructions);
  add("inputs", total.input_transfer, time.inputs);
  add("streamed parameters", total.parameter_transfer, time.parameters);
  add("spill, out and back", total.scratch_writes + total.scratch_reads, time.scratch);
  add("outputs", total.output_transfer, time.outputs);
  add("the first inference adds", total.cached_parameters + total.cache_instructions, time.cache_load);
  return table.render();
}

std::string calls_table(const CompiledModel& compiled) {
  Table table("lrrrrr");
  table.add({"subgraph", "cached", "streamed", "instructions", "inputs", "outputs"});
  int number = 0;
  for (const CompiledCall& call : compiled.calls) {
    table.add({std::to_string(++number), format_bytes(call.cached_parameters), format_bytes(call.streamed_parameters),
               format_bytes(call.instructions()), format_bytes(call.input_transfer),
               format_bytes(call.output_transfer)});
  }
  return table.render();
}

}  // namespace

std::string inspection_text(const CompiledModel& compiled, const LinkTime& time, const Hardware& hardware) {
  std::string text = fmt::format("{}: {}, for runtime {} or newer\n\n", printable(compiled.name),
                                 format_bytes(compiled.file_bytes), compiled.min_runtime);
  text += memory_table(compiled);
  text +=
      fmt::format("\nTime of the transfers alone, on {}: {}\n", printable(hardware.name), format_time(time.steady()));
  text += link_table(compiled, time);
  if (compiled.calls.size() > 1) text += "\nSubgraphs\n" + calls_table(compiled);
  if (!compiled.host_operators.empty()) {
    Table table("lr");
    for (const HostOperators& kind : compiled.host_operators)
      table.add({short_name(kind.op), format_count(kind.count)});
    text += "\nOn the host\n" + table.render();
  }
  return text;
}

std::string vendor_check_text(const VendorCheck& check) {
  Table table("lrrrrl");
  table.add({"figure", "ledge", "vendor", "error", "tolerance", ""});
  for (const CheckedFigure& figure : check.figures) {
    const auto amount = [&figure](std::int64_t value) {
      return figure.in_bytes ? format_bytes(value) : format_count(value);
    };
    const double error = figure.relative_error();
    table.add({std::string(figure.name), amount(figure.predicted), amount(figure.actual),
               std::isfinite(error) ? fmt::format("{:+.1f}%", 100 * error) : "",
               fmt::format("{:g}%{}", 100 * figure.tolerance, figure.slack > 0 ? " or " + amount(figure.slack) : ""),
               figure.holds() ? "ok" : "DIFFERS"});
  }
  std::string text = fmt::format("{}\nagainst {}\n\n{}", evaluation_title(check.evaluation),
                                 printable(check.compiled_name), table.render());
  if (!check.holds() && check.older_runtime()) {
    text += '\n' + paragraph(fmt::format("The file is for runtime {}, so an older compiler may have written it. ledge "
                                         "follows compiler 16, whose instructions and partition differ.",
                                         check.min_runtime));
  }
  return text;
}

std::string deployment_text(const Deployment& deployment, bool all_layers) {
  std::string text;
  Table table("lrrr");
  table.add({deployment.pipeline ? "segment" : "model", "cached", "streamed", "latency"});
  int number = 0;
  for (const Evaluation& part : deployment.parts) {
    const Amounts& bytes = part.program.ledger.totals();
    text += estimate_text(part, all_layers) + '\n';
    table.add({deployment.pipeline ? std::to_string(++number) : short_name(part.graph().name),
               format_bytes(bytes[Account::cached_parameters]), format_bytes(bytes[Account::streamed_parameters]),
               format_time(part.estimate.steady_latency())});
  }
  if (deployment.pipeline) {
    return text + fmt::format(
                      "With a chip for each segment, one input takes {}, and a full pipeline gives a result every {}\n"
                      "That is {} frames a second\n{}",
                      format_time(deployment.latency()), format_time(deployment.interval()),
                      format_rate(deployment.interval()), table.render());
  }
  return text +
         fmt::format(
             "Co-compiled: {} to run each model once, with no cache reload between them\n"
             "That is {} frames a second through them all\n{}",
             format_time(deployment.latency()), format_rate(deployment.interval()), table.render()) +
         paragraph(
             "Assumed: earlier models get the cache first. The vendor says so, but some logs show a fairer split.",
             "  ");
}

}  // namespace ledge
