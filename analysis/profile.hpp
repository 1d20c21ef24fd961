#pragma once

#include <vector>

#include "analysis/evaluation.hpp"

// What stands out in one evaluation.
namespace ledge {

/// The bytes and time booked to each operator of the source.
std::vector<Amounts> amounts_by_layer(const Evaluation& evaluation);

/// Where one operator's latency goes. The parts add up to it.
struct LayerTime {
  Nanoseconds compute = 0;  ///< With the waits for the memories on the chip.
  Nanoseconds link = 0;     ///< Transfers that no compute hides, those around the call included.
  Nanoseconds host = 0;
  Rule costliest = Rule::compute;
};

/// By operator of the source.
std::vector<LayerTime> times_by_layer(const Evaluation& evaluation);

/// What one rule costs in the whole model.
struct RuleShare {
  Rule rule{};
  LayerId layer = kWholeModel;  ///< That of its largest charge of time, or failing that of bytes.
  Nanoseconds time = 0;
  Bytes file_bytes = 0;  ///< Of the compiled file, if there is one.
};

/// Slowest first. They add up to the warm latency and to the compiled file.
std::vector<RuleShare> shares_by_rule(const Evaluation& evaluation);

/// The slowest layers, slowest first.
std::vector<LayerId> costliest_layers(const Evaluation& evaluation, std::size_t most);

/// The decisions of one rule that a user should hear of.
struct NotableRule {
  Decision largest;
  int layers = 0;
};

/// The rules that made a relayout matrix, streamed parameters, cut bands or spilled.
std::vector<NotableRule> costly_rules(const Evaluation& evaluation);

/// The rules that were applied without evidence.
std::vector<NotableRule> assumed_rules(const Evaluation& evaluation);

struct LatencyBand {
  Nanoseconds low = 0;
  Nanoseconds high = 0;
};

/// Where the measured warm latency should fall, given the hardware's `latency_error`.
LatencyBand latency_band(const Evaluation& evaluation);

}  // namespace ledge
