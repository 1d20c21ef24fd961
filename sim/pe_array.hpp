#pragma once

#include <iosfwd>
#include <span>
#include <vector>

#include "program/product.hpp"

namespace ledge {

struct PeRun {
  Cycles cycles = 0;                  ///< Clock edges until the last output has left the array.
  std::vector<std::int32_t> outputs;  ///< M x N, row-major.
};

/// Multiplies row-major int8 matrices on a clocked systolic array with one SystemC module for each PE.
/// Writes every register's waveform to `vcd`, unless that is null. Throws InputError if the run is too large.
PeRun run_pe_array(const Array& array, const Product& product, std::span<const std::int8_t> inputs,
                   std::span<const std::int8_t> weights, std::ostream* vcd = nullptr);

/// `array` without what the clocked one has no registers for: costs of commands, and loads of several rows at once.
Array clocked_part(const Array& array);

/// Throws InputError for an array or a product that `run_pe_array` does not take.
void check_pe_limits(const Array& array, const Product& product, bool with_vcd);

/// One run of the clocked array: its cycles compared with the closed form's, and its outputs with Eigen's product.
struct PeCheck {
  Array array;
  Product product;
  std::int64_t folds = 0;
  Cycles clocked_cycles = 0;
  Cycles formula_cycles = 0;
  std::int64_t wrong_outputs = 0;

  bool passed() const { return clocked_cycles == formula_cycles && wrong_outputs == 0; }
};

/// Runs and checks the product on the `clocked_part` of `whole`, with random matrices that are the same each time.
PeCheck check_pe_array(const Array& whole, const Product& product, std::ostream* vcd = nullptr);

}  // namespace ledge
