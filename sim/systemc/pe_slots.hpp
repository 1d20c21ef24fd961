// The controller of the clocked array. It counts what it has issued, and knows nothing of how long a fold takes.
#pragma once

#include "program/product.hpp"

namespace ledge::systemc {

inline bool holds_outputs(const Array& array) { return array.dataflow == Dataflow::output_stationary; }

/// What every PE does in one of its cycles.
struct Slot {
  static constexpr std::int32_t kValid = 1;  ///< It multiplies.
  static constexpr std::int32_t kLast = 2;   ///< For the last time in this fold.
  static constexpr std::int32_t kFirst = 4;
  static constexpr std::int32_t kShift = 8;  ///< Stationary operands move one row in, or finished sums one row out.

  std::int32_t tag = 0;
  std::int64_t fold = 0;   ///< Of the multiplication.
  std::int64_t time = 0;   ///< Its place in what the fold streams.
  std::int64_t shift = 0;  ///< How many shifts came before.

  bool has(std::int32_t bit) const { return (tag & bit) != 0; }
};

class SlotIssuer {
 public:
  SlotIssuer(const Array& array, const Folding& folding) : array_(array), folding_(folding) {}

  /// With one buffer, a fold waits until the array is `empty` of the one before.
  Slot next(bool empty);
  bool done() const;

 private:
  void issue_around_sums(bool empty, Slot& slot);
  void issue_around_operands(bool empty, Slot& slot);
  void multiply(Slot& slot);
  void shift(Slot& slot);

  Array array_;
  Folding folding_;
  std::int64_t fold_ = 0;  ///< Of the next multiplication.
  std::int64_t time_ = 0;
  std::int64_t shifts_ = 0;
};

}  // namespace ledge::systemc
