#include "report/advice.hpp"
#include "report/estimate.hpp"
#include "report/text/table.hpp"
#include "report/words/remarks.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

std::string figures_table(const Fix& fix) {
  const Summary before = fix.before->evaluation.summary();
  const Summary after = fix.after->evaluation.summary();
  Table table("lrr");
  const auto add = [&](const char* name, const auto& figure) { table.add({name, figure(before), figure(after)}); };
  table.add({"", "before", "after"});
  add("Latency", [](const Summary& s) { return format_time(s.amounts[Account::latency_ns]); });
  add("Operators on the accelerator", [](const Summary& s) { return format_count(s.accelerator_operators); });
  add("Operators on the host", [](const Summary& s) { return format_count(s.host_operators); });
  if (!fix.after->hardware.has_vendor_compiler()) return table.render();
  add("Compiled file", [](const Summary& s) { return format_bytes(s.amounts.compiled_file()); });
  add("Streamed parameters", [](const Summary& s) { return format_bytes(s.amounts[Account::streamed_parameters]); });
  add("Compiles", [](const Summary& s) { return replace_all(to_string(s.compiles), "_", " "); });
  return table.render();
}

/// What the file does not settle about another size is now built into the new one.
std::string assumed_items(const SizedGraph& sized) {
  constexpr std::size_t kListed = 6;
  const std::size_t listed = std::min(kListed, sized.assumptions.size());
  std::string text;
  for (const ShapeAssumption& each : std::span(sized.assumptions).first(listed))
    text += paragraph(describe(each, sized), "  - ");
  if (listed < sized.assumptions.size())
    text += fmt::format("  --json lists {} more.\n", sized.assumptions.size() - listed);
  return text;
}

}  // namespace

std::string fix_text(const Fix& fix) {
  const Evaluation& before = fix.before->evaluation;
  const Evaluation& after = fix.after->evaluation;
  const std::string name = printable(after.graph().name);
  std::string text = evaluation_title(before) + '\n';
  text += fix.changes.empty() ? fmt::format("Wrote {} unchanged: no change that fix can make helps.\n", name)
                              : fmt::format("Wrote {}: {}.\n", name, gain_phrase(after.summary(), before.summary()));
  int number = 0;
  for (const Change& change : fix.changes)
    text += paragraph(describe(change, before), fmt::format("{:>3}. ", ++number));
  text += '\n' + figures_table(fix);
  if (const Verdict& verdict = after.program.verdict; verdict.compiles != Compiles::likely)
    text += section("What may still stop the compiler", item(decision_remark(verdict.cause, after)));
  text += section("Assumed in resizing", assumed_items(before.sized));

  const std::string command = compiler_command(fix);
  text +=
      '\n' + paragraph("These figures are predicted from the file that was written. Nothing has been compiled or run.");
  if (!command.empty()) text += fmt::format("  {}\n", printable(command));
  if (!fix.flag) return text;
  text +=
      '\n' + paragraph(fmt::format("A flag gains more. {} That gives {}: {}.", describe(*fix.flag, after),
                                   figures_phrase(fix.flag->summary), gain_phrase(fix.flag->summary, after.summary())));
  return command.empty() ? text : text + fmt::format("  {}\n", printable(compiler_command(fix, &*fix.flag)));
}

}  // namespace ledge
