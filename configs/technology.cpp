// The defaults are for 45 nm. CACTI 7 was run for a 256 KiB RAM, without ECC and optimised for area, and McPAT's
// figures are from its source. The others come from works that quote their sources.
//
// mac_energy, vector_energy   Horowitz, ISSCC 2014: an 8-bit multiply and a 32-bit add; a 32-bit add.
// off_chip_energy             The same: 640 pJ for 32 bits of DRAM.
// sram_energy                 The same: 10, 20 and 100 pJ for 64 bits.
// mac_area, vector_lane_area  Dally's synthesis: 282 um2 to multiply and 137 um2 to add, without registers.
// sram_area                   A 0.346 um2 cell, with an assumed 50%, 60% and 70% of the macro in cells.
// register_area               The flip-flop DFF_X1 of the Nangate library.
// port_growth                 CACTI: two ports take 2.00 times the area of one, and four 4.95.
// bank_area, port_area        CACTI: 16 banks add 0.13 mm2 at 4 B each, and 0.49 mm2 at 32 B. At 4 banks it adds about
//                             twice what these give.
// link_area                   McPAT: 1.3 mm2 for a 16-bit DDR3-2133 PHY with its pads, at 40 nm. That any off-chip
//                             interface costs the same is an assumption.
// logic_leakage               Nangate, typical: 22 mW a mm2 for NAND2_X1, and 17 for DFF_X1.
// sram_leakage                CACTI, low-operating-power cells at 300 K; its fast cells leak 100 times as much.
// link_leakage                McPAT's 250,000 gates for a 64-bit PHY and controller, as Nangate NAND2s, without the
//                             pads' idle current.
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
