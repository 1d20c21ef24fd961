#pragma once

#include <cstdint>

#include "program/rule.hpp"
#include "support/ids.hpp"

namespace ledge {

enum class Side : std::uint8_t { accelerator, host };

/// Where one operator of the source runs.
struct Placement {
  Side side = Side::accelerator;
  Rule reason{};  ///< For the host: the operator's own blocker if it has one.
};

enum class Choice : std::uint8_t {
  host,
  folded,
  view,
  matrix,
  cached,
  streamed,
  whole,
  banded,
  spilled,
  tiled,
  on_chip,
  off_chip,
  recomputed,
  fused
};

/// One choice of a pass, with the numbers that it compared.
struct Decision {
  LayerId layer = kWholeModel;
  Rule rule{};
  Choice choice{};
  bool assumed = false;  ///< No evidence confirms the rule for this case.
  TensorId tensor = kNoTensor;
  std::int64_t needed = 0;
  std::int64_t available = 0;
};

enum class Compiles : std::uint8_t { likely, at_risk, fails };

/// Whether the vendor's compiler would finish, and if not what stops it.
struct Verdict {
  Compiles compiles = Compiles::likely;
  Decision cause;
};

}  // namespace ledge
