#pragma once

#include <vector>

#include "program/program.hpp"

namespace ledge {

/// How long each activation's contents are needed, under any name that views give them.
struct TensorLives {
  explicit TensorLives(const Program& program);

  std::vector<ActivationId> root;  ///< By activation: the one that it is a view of, or itself.
  std::vector<StepId> death;       ///< By root: the last step that reads it or a view of it.
  std::vector<bool> leaves;        ///< By root: whether the host, another call or the next inference wants it.
};

}  // namespace ledge
