#include "configs/hierarchy.hpp"

#include "support/error.hpp"

namespace ledge {
namespace {

LoopSet set_of(const ByLoop<bool>& chosen) {
  LoopSet set;
  for (const Loop loop : kLoops) {
    if (chosen[slot(loop)]) set = set | LoopSet{loop};
  }
  return set;
}

void check_instances(const Hardware& hardware, const Memory& memory) {
  const Array& array = hardware.array;
  const auto [down, across] = instance_mesh(memory.instances, array);
  if (down * across != memory.instances || array.rows % down != 0 || array.columns % across != 0) {
    throw InputError(
        "{}: {} instances of '{}' do not divide the {}x{} array; give a divisor of its columns, or its columns times a "
        "divisor of its rows",
        hardware.name, memory.instances, memory.name, array.rows, array.columns);
  }
  if (memory.shared && memory.instances > 1) {
    throw InputError("{}: '{}' is shared by all cores, so it has one instance; drop 'shared' or 'instances'",
                     hardware.name, memory.name);
  }
  for (const Memory& outer : hardware.memories) {
    if (outer.level == memory.level && outer.instances != memory.instances) {
      throw InputError("{}: '{}' and '{}' are both at level {}, with {} and {} instances; give each a level of its own",
                       hardware.name, memory.name, outer.name, memory.level, memory.instances, outer.instances);
    }
    if (outer.level > memory.level && memory.instances % outer.instances != 0) {
      throw InputError("{}: the {} instances of '{}' cannot be shared out among the {} of '{}'; make them a multiple",
                       hardware.name, memory.instances, memory.name, outer.instances, outer.name);
    }
  }
}

}  // namespace

bool Array::names_loops() const { return on_rows != ByLoop<bool>{} || on_columns != ByLoop<bool>{}; }

DataflowLoops Array::flow() const {
  if (names_loops()) return {"custom", set_of(on_rows), set_of(on_columns), set_of(streamed)};
  return kDataflows[slot(dataflow == Dataflow::flexible ? Dataflow::weight_stationary : dataflow)];
}

double Memory::bytes_per_cycle(double clock_hz) const {
  const auto through_ports = static_cast<double>(banks * ports) * static_cast<double>(port_bytes);
  const double stated = bytes_per_second / clock_hz;
  return through_ports > 0 && stated > 0 ? std::min(through_ports, stated) : through_ports + stated;
}

std::int64_t outermost_level(const Hardware& hardware) {
  return std::ranges::max_element(hardware.memories, {}, &Memory::level)->level;
}

bool can_keep(const Hardware& hardware, Operand operand) {
  const Memory& memory = hardware.outer_memory_for(operand);
  return memory.instances == 1 && memory.level == outermost_level(hardware);
}

void check_hierarchy(const Hardware& hardware) {
  for (const Memory& memory : hardware.memories) check_instances(hardware, memory);
  const DataflowLoops flow = hardware.array.flow();
  const LoopSet twice = (flow.on_rows & flow.on_columns) | ((flow.on_rows | flow.on_columns) & flow.streamed);
  if (twice.empty()) return;
  throw InputError("{}: '{}' is in two of array.on_rows, array.on_columns and array.streamed; keep it in one",
                   hardware.name, kLoopNames[slot(*twice)]);
}

}  // namespace ledge
