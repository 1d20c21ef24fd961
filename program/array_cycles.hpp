// What one MAC array needs for a matrix product. The clocked array of sim/pe_array.cpp takes exactly these cycles.
#pragma once

#include "configs/hardware.hpp"
#include "support/checked.hpp"

namespace ledge {

/// M x K inputs times K x N weights.
struct Product {
  std::int64_t m = 1;
  std::int64_t k = 1;
  std::int64_t n = 1;

  std::int64_t macs() const { return checked_mul(m, k, n); }
};

/// How a product lies on an array: two extents in space, cut into folds of the array's size, and one in time.
struct Folding {
  std::int64_t on_rows = 1;
  std::int64_t on_columns = 1;
  std::int64_t in_time = 1;
  std::int64_t row_folds = 1;
  std::int64_t column_folds = 1;

  std::int64_t folds() const { return checked_mul(row_folds, column_folds); }
};

/// A dot product always runs down the rows, so such an array holds its outputs without moving K into time.
inline bool sums_in_place(const Array& array) {
  return array.kind == ArrayKind::systolic && array.dataflow == Dataflow::output_stationary;
}

inline Folding fold(const Array& array, const Product& p) {
  Folding f{.on_rows = p.k, .on_columns = p.n, .in_time = p.m};
  if (sums_in_place(array)) f = {.on_rows = p.m, .on_columns = p.n, .in_time = p.k};
  if (array.dataflow == Dataflow::input_stationary) f = {.on_rows = p.k, .on_columns = p.m, .in_time = p.n};
  f.row_folds = ceil_div(f.on_rows, array.rows);
  f.column_folds = ceil_div(f.on_columns, array.columns);
  return f;
}

/// What each fold costs besides streaming, however little of the array it fills: loading the stationary operand, and
/// the skew across rows and columns.
inline Cycles fold_overhead(const Array& array) {
  if (array.kind == ArrayKind::dot_product) return 0;
  return (sums_in_place(array) ? 0 : array.rows) + array.rows + array.columns - 2;
}

/// Folds never overlap.
inline Cycles array_cycles(const Array& array, const Product& product) {
  const Folding f = fold(array, product);
  return checked_mul(f.folds(), checked_add(f.in_time, fold_overhead(array)));
}

/// Elements that cross the array's edges. A partial sum counts each time that it is written.
struct ArrayAccesses {
  std::int64_t input_reads = 0;
  std::int64_t weight_reads = 0;
  std::int64_t output_writes = 0;
};

inline ArrayAccesses array_accesses(const Array& array, const Product& p) {
  const Folding f = fold(array, p);
  const std::int64_t inputs = checked_mul(p.m, p.k);
  const std::int64_t weights = checked_mul(p.k, p.n);
  const std::int64_t outputs = checked_mul(p.m, p.n);
  if (sums_in_place(array)) return {checked_mul(inputs, f.column_folds), checked_mul(weights, f.row_folds), outputs};
  if (array.dataflow == Dataflow::input_stationary) {
    return {inputs, checked_mul(weights, f.column_folds), checked_mul(outputs, f.row_folds)};
  }
  return {checked_mul(inputs, f.column_folds), weights, checked_mul(outputs, f.row_folds)};
}

}  // namespace ledge
