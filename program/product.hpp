// One matrix product, and how it lies on one array.
#pragma once

#include "program/loop_nest.hpp"

namespace ledge {

/// M x K inputs times K x N weights.
struct Product {
  std::int64_t m = 1;
  std::int64_t k = 1;
  std::int64_t n = 1;

  Nest nest() const { return {.rows = m, .filters = n, .channels = k, .input_rows = m}; }
};

/// How one group of a nest lies on an array: two extents in space, cut into folds of the array's size, and one in time.
struct Folding {
  std::int64_t on_rows = 1;
  std::int64_t on_columns = 1;
  std::int64_t in_time = 1;
  std::int64_t row_folds = 1;
  std::int64_t column_folds = 1;

  std::int64_t folds() const { return checked_mul(row_folds, column_folds); }
};

Folding fold(const Array& array, const Nest& nest);

}  // namespace ledge
