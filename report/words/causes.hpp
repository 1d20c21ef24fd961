#pragma once

#include "analysis/explanation.hpp"

// The words for the parts of an explanation.
namespace ledge {

/// "RESHAPE 'flatten' #7", or "the whole model".
std::string layer_title(const Graph& graph, LayerId layer);

/// Where a cause lies: in the graph after, unless only the graph before has its layer.
struct CauseSite {
  const Evaluation& evaluation;
  LayerId layer;
};
CauseSite site_of(const Cause& cause, const Explanation& explanation);

/// "width 801", "coral-pcie"; "before" or "after" where that would be long.
std::string side_name(const Explanation& explanation, bool after);

/// What the rule decided on each side, with the numbers that it compared.
std::string describe(const Cause& cause, const Explanation& explanation);
std::string describe(const Movement& movement, const Explanation& explanation);
std::string describe(const KnockOn& effect, const Explanation& explanation);

/// "+2.10 MiB of parameters, +310 us".
std::string describe(const Amounts& delta);

/// With a sign, or "0".
std::string signed_text(std::int64_t value, std::string (*format)(std::int64_t));
/// These two give "-" for 0, which stands for a figure that the hardware does not model.
std::string format_energy(double picojoules);
std::string format_area(double square_millimetres);
std::string format_power(double watts);
/// "42.0%".
std::string format_share(double share);

}  // namespace ledge
