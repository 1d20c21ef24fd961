#pragma once

#include "sweeps/row.hpp"

namespace ledge {

/// How many points back a cliff's other side may lie, where the sizes between cannot work.
inline constexpr std::int64_t kCliffWindow = 128;

/// Turns points into rows on one thread. A row depends on its point alone, never on which were visited before.
class RowEvaluator {
 public:
  explicit RowEvaluator(const Space& space, bool keep_shares = false) : space_(space), keep_shares_(keep_shares) {}

  /// Consecutive points are the cheapest, since each is the other side of the next one's cliff.
  void visit(PointId point, Row& row);

 private:
  struct EvaluatedPoint {
    PointId point = -1;  ///< Whose evaluation it holds; -1 for none.
    std::int64_t hardware_number = -1;
    Hardware hardware;
    Evaluation evaluation;
    RowFigures figures;
  };

  /// Returns the error, if the point cannot work.
  std::string fill(PointId point, EvaluatedPoint& slot);
  /// Puts the nearest earlier point of the line that works into `slot`, if the window has one.
  bool find_neighbour(PointId point, EvaluatedPoint& slot);

  const Space& space_;
  bool keep_shares_;
  Compiler compiler_;
  Difference difference_;
  SizeRequest size_;
  std::array<EvaluatedPoint, 2> slots_;
  std::size_t latest_ = 0;  ///< The slot of the last point that worked.
  PointId next_ = -1;       ///< The point after the last one visited.
  PointId run_start_ = 0;   ///< Every point from here to `next_` was visited.
};

}  // namespace ledge
