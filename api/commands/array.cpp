#include "api/commands.hpp"
#include "program/cost/folding.hpp"
#include "report/engines.hpp"

namespace ledge {

Outcome perform(ArrayTask task, Session& session) {
  session.attach(task.request);
  const Shape extents = task.product.empty() ? Shape{} : parse_shape(task.product);
  if (extents.rank() != 3) throw InputError("give the product as MxKxN, as in `ledge array 20x48x40`");
  if (task.request.configs.empty()) task.request.configs = {"systolic-32x32"};
  const Hardware hardware = task.request.single_hardware();
  Output vcd(task.vcd);
  const PeCheck check =
      check_pe_array(hardware.array, {extents[0], extents[1], extents[2]}, vcd ? &vcd.stream() : nullptr);
  if (vcd) vcd.commit();
  if (const Cycles cycles = array_cycles(hardware.array, check.product); cycles != check.formula_cycles) {
    session.loader().warn(
        fmt::format("the clocked array has no costs for commands and loads one row a cycle; with {}'s own, the formula "
                    "gives {} cycles",
                    hardware.name, format_count(cycles)));
  }
  session.out() << (session.wants_json() ? pe_check_json(check) : pe_check_text(check));
  return Outcome::of_check(check.passed());
}

}  // namespace ledge
