#pragma once

#include <map>

#include "sweeps/result.hpp"
#include "sweeps/sweep.hpp"

// The words for a sweep's results, which its text, JSON and page share.
namespace ledge {

/// "text_reader on coral-usb, width 32 to 5031".
std::string sweep_title(const Space& space);

/// The values of the axes that vary: "height 64, width 801". The line axis may be left out.
std::string describe_point(const Space& space, PointId point, bool with_line_axis = true);

/// "relayout matrix at RESHAPE 'flatten'".
std::string cliff_heading(const Space& space, PointId point, const Cliff& cliff);

/// "From width 800 to 801, the compiled file goes from 465 KiB to 4.70 MiB (x10.4)."
std::string describe_jump(const Space& space, PointId point, const Cliff& cliff);

/// What the rule decided, with its numbers.
std::string describe_cause(const Cliff& cliff, const Explanation& explanation);

/// What `describe_cause` gave, by the point after the cliff.
using CliffCauses = std::map<PointId, std::string>;

/// Where a finding's cliffs lie.
std::string describe_pattern(const Space& space, const Finding& finding);

/// The extents that a pattern which falls back spares: "a multiple of 4".
std::string describe_spared(const Pattern& pattern);

/// On an array, the sizes just before a finding's rises in latency; otherwise nothing.
std::string describe_good_sizes(const Space& space, const Finding& finding);

/// Sentences on the points that cannot work, would not compile or break a constraint.
std::vector<std::string> sweep_notes(const Sweep& sweep, const SweepResult& result);

/// What `SweepResult::best` holds.
std::string best_heading(const Space& space, const SweepResult& result);

/// "1 cliff", "2,500 cliffs".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace ledge
