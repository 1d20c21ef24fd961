// How the steps of a stage hang together, whatever its bands.
#pragma once

#include <optional>
#include <vector>

#include "program/stages/tensor_lives.hpp"
#include "program/verify/violation.hpp"
#include "program/window.hpp"

namespace ledge {

/// One bit for each member of a stage.
using MemberSet = std::uint64_t;

inline constexpr std::size_t kMostMembers = 64;

constexpr MemberSet only(std::size_t member) { return MemberSet{1} << member; }
constexpr bool has(MemberSet set, std::size_t member) { return (set & only(member)) != 0; }

/// One axis of a step's loops, as bands see it.
struct MemberAxis {
  Window window;  ///< With the halo that the step loads. Its `outputs` are the loop's extent.
  std::int32_t halo = kKernelHalo;
  // Each position of a transposed convolution's loop makes several of its output.
  std::int64_t phases = 1;
  std::int64_t first_phase = 0;
  std::int64_t positions = 1;  ///< Of the output.

  std::int64_t extent() const { return window.outputs; }
  /// The part of the loop that makes these positions.
  Interval making(Interval made) const {
    if (phases == 1) return made;
    return {(made.first + first_phase) / phases, (made.end - 1 + first_phase) / phases + 1};
  }
  /// All the positions which that part makes.
  Interval with_all_phases(Interval made) const {
    const auto [first, end] = making(made);
    return {std::max<std::int64_t>(first * phases - first_phase, 0), std::min(end * phases - first_phase, positions)};
  }
};

/// A step of a stage that has loops to tile. The stage's other steps are views.
struct Member {
  StepId offset = 0;  ///< From the stage's first step.
  Nest nest;          ///< Its loops. One without a window or weights takes their shape from the step that it follows.
  ByBandAxis<MemberAxis> axes;
  MemberSet producers = 0;
  std::optional<std::size_t> last_reader;
  bool escapes = false;  ///< Whether its output is wanted after the stage, and so must be made whole.
  bool rides = false;
  bool multiplies = false;

  const MemberAxis& operator[](BandAxis axis) const { return axes[slot(axis)]; }
};

/// A stage that is a product, a softmax with any elementwise steps around it, and a product of the result.
struct Attention {
  std::size_t softmax = 0;
  Mask mask;  ///< Under one, the bands' rows are the tokens, and their batch the heads that share a group's keys.
};

struct StageShape {
  /// `steps` start and end with a tiled step, and have up to `kMostMembers` of them.
  StageShape(const Program& program, const TensorLives& lives, Range steps);

  const Member& last() const { return members.back(); }
  /// The member that a rider rides on; any other member itself.
  std::size_t host_of(std::size_t member) const {
    while (members[member].rides) --member;
    return member;
  }
  /// The cut into bands of these sizes, 0 being the whole.
  BandCut cut_into(ByBandAxis<std::int64_t> size, bool keeps_halos) const;

  std::vector<Member> members;
  std::optional<Attention> attention;
  bool has_row_halos = false;     ///< Whether a band may read rows of a member's output that the band before has made.
  std::vector<Violation> faults;  ///< Why it cannot run in bands.
};

}  // namespace ledge
