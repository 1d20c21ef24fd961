#include "configs/technology.hpp"

#include <algorithm>

#include "configs/effects.hpp"
#include "support/error.hpp"

namespace ledge {

using namespace effect;

namespace {

Effect if_any_memory(const KeyScope& scope, bool (*test)(const Memory&), std::string_view otherwise) {
  return both(under_search(scope), none_if(std::ranges::none_of(scope.hardware.memories, test), otherwise));
}

Effect with_priced_ports(const KeyScope& scope) {
  return if_any_memory(
      scope, [](const Memory& m) { return m.port_bytes > 0 || m.bytes_per_second > 0; },
      "no memory has a port_width or a bandwidth");
}

Effect with_priced_banks(const KeyScope& scope) {
  return if_any_memory(
      scope, [](const Memory& m) { return m.port_bytes > 0 && m.banks > 1; },
      "no memory has a port_width and several banks");
}

Effect with_second_ports(const KeyScope& scope) {
  return if_any_memory(
      scope, [](const Memory& m) { return m.port_bytes > 0 && m.ports > 1; },
      "no memory has a port_width and several ports");
}

Effect with_priced_link(const KeyScope& scope) { return both(under_search(scope), with_limited_channel(scope)); }

}  // namespace

std::vector<Field> technology_fields(Technology& t) {
  return {
      quantity_field("technology.mac_energy", t.mac_pj, Unit::picojoules,
                     "One multiply-accumulate of 8 by 8 bits; other widths scale by their product.", always),
      quantity_field("technology.vector_energy", t.vector_operation_pj, Unit::picojoules,
                     "One element of a pooling or elementwise layer.", always),
      quantity_field("technology.off_chip_energy", t.off_chip_byte_pj, Unit::picojoules, "One byte over the link.",
                     always),
      quantity_field("technology.mac_area", t.mac_mm2, Unit::square_millimetres,
                     "One cell of an array of 8 by 8 bits; other widths scale by their product.", always),
      quantity_field("technology.vector_lane_area", t.vector_lane_mm2, Unit::square_millimetres, "One vector lane.",
                     always),
      quantity_field("technology.fixed_area", t.fixed_mm2, Unit::square_millimetres, "Control, DMA and interfaces.",
                     always),
      quantities_field("technology.sram_sizes", t.sram_sizes_bytes, Unit::bytes,
                       "Rising capacities, at which the next two lists are given.", always),
      quantities_field("technology.sram_energy", t.sram_byte_pj, Unit::picojoules,
                       "Reading or writing one byte, at each capacity.", always),
      quantities_field("technology.sram_area", t.sram_kib_mm2, Unit::square_millimetres, "One KiB, at each capacity.",
                       always),
      quantity_field("technology.register_area", t.register_bit_mm2, Unit::square_millimetres,
                     "One bit of a register in the array.", under_search),
      quantity_field("technology.bank_area", t.bank_mm2, Unit::square_millimetres,
                     "Each bank of a memory after the first.", with_priced_banks),
      quantity_field("technology.port_area", t.port_byte_mm2, Unit::square_millimetres,
                     "Each byte that a memory can move in a cycle.", with_priced_ports),
      quantity_field("technology.port_growth", t.port_growth, Unit::none,
                     "What each port after the first adds to both sides of a memory's cells.", with_second_ports),
      quantity_field("technology.link_area", t.link_mm2, Unit::square_millimetres,
                     "The interface for each GB/s of off-chip bandwidth.", with_priced_link),
      quantity_field("technology.logic_leakage", t.logic_watts_per_mm2, Unit::watts,
                     "Of each mm2 of arithmetic, registers and fixed area.", always),
      quantity_field("technology.sram_leakage", t.sram_watts_per_mm2, Unit::watts, "Of each mm2 of memory.", always),
      quantity_field("technology.link_leakage", t.link_watts, Unit::watts, "Of the interface for each GB/s.",
                     with_priced_link),
  };
}

void check_technology(const Technology& technology, std::string_view hardware_name) {
  const std::vector<double>& sizes = technology.sram_sizes_bytes;
  if (sizes.empty() || sizes.front() < 1 || std::ranges::adjacent_find(sizes, std::greater_equal{}) != sizes.end()) {
    throw InputError("{}: technology.sram_sizes must list one or more capacities, each above the last", hardware_name);
  }
  const auto check = [&](std::string_view key, const std::vector<double>& values) {
    if (values.size() == sizes.size() && std::ranges::min(values) > 0) return;
    throw InputError("{}: technology.{} needs a value above zero for each of the {} in technology.sram_sizes",
                     hardware_name, key, sizes.size());
  };
  check("sram_energy", technology.sram_byte_pj);
  check("sram_area", technology.sram_kib_mm2);
}

}  // namespace ledge
