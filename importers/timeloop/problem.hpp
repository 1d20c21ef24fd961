#pragma once

#include <optional>
#include <string>
#include <vector>

#include "importers/timeloop/sections.hpp"
#include "support/loops.hpp"

namespace ledge::timeloop {

struct Dimension {
  std::string name;
  std::int64_t size = 1;
  Loop loop = Loop::batch;  ///< Several dimensions that do the same may share one.
};

/// A problem as one of ledge's layers.
struct Problem {
  std::vector<Dimension> dimensions;  ///< In the shape's order.
  ByOperand<std::string> data_spaces;
  // For rows, and for columns.
  std::array<std::int64_t, 2> strides{1, 1};
  std::array<std::int64_t, 2> dilations{1, 1};
  bool flattens = false;  ///< Whether its mappings run over dimensions that are made of these.

  std::int64_t extent(Loop loop) const;
  /// Whether it needs only the loops of a batch of matrix products.
  bool is_product() const;
  std::optional<std::size_t> find_dimension(std::string_view name) const;
  std::optional<Operand> find_operand(std::string_view data_space) const;
};

/// Nothing, with a note, if it is not a convolution or a product of two tensors. Throws InputError.
std::optional<Problem> read_problem(const Sections& sections, Notes& notes);

/// The names that most files use, for reading constraints without their problem.
Problem usual_problem();

}  // namespace ledge::timeloop
