// What each step of a stage computes in each band.
#pragma once

#include <span>
#include <vector>

#include "program/stages/stage_shape.hpp"

namespace ledge {

/// One member's part of one band, along one axis of its loops.
struct BandPart {
  Interval made;  ///< With the halo that later members need, unless the band before has left it in a line buffer.
  Interval held;  ///< What its buffer holds meanwhile.
};

/// Follows one loop over a stage's bands. The shape must outlive it.
class AxisWalk {
 public:
  AxisWalk(const StageShape& shape, const BandCut& cut, BandAxis axis);

  /// By member. A trip depends on where the one before it ended, so after a jump only the ends are right.
  std::span<const BandPart> at(std::int64_t trip);

 private:
  const StageShape& shape_;
  BandAxis axis_;
  std::int64_t size_;
  std::int64_t trips_;
  bool keeps_halos_;
  std::vector<BandPart> parts_;
  std::vector<Interval> wanted_;
  std::vector<std::int64_t> done_;
};

/// The keys that an attention computes for some rows: those that the mask lets any of them see, and a few more, so
/// that the bands come in few sizes.
Interval keys_for(const StageShape& shape, Interval rows);

/// No more than the share of the scores that the mask shows.
double least_visible(const Mask& mask, std::int64_t keys);
double least_visible(const StageShape& shape);

/// A member's loops in a band of these sizes that no edge clips, and that therefore needs the most room. A size
/// of 0 is the whole axis.
Nest inner_nest(const StageShape& shape, const BandCut& cut, std::size_t member, const ByBandAxis<std::int64_t>& size);

/// Bands in which a member does the same.
struct EqualBands {
  Nest nest;
  BandBox box;
  std::int64_t count = 1;
  double loaded_weights = 1;  ///< The share of the weights that each reads which is not on chip yet.
  bool finishes = true;       ///< If not, the outputs are sums that later keys add to.
};

struct MemberBands {
  std::vector<EqualBands> bands;  ///< Without those in which it has nothing to do.
  Nest largest;                   ///< What its tiles are chosen for.
  std::int64_t held_elements = 0;
  bool keeps_rows = false;  ///< Whether its buffer carries rows from one band into the next.
};

/// By member. Those in `holds` keep their weights from band to band, for as long as the groups stay the same.
std::vector<MemberBands> cut_stage(const StageShape& shape, const BandCut& cut, MemberSet holds);

/// By member of one of the program's stages: the band that its tiles were chosen for.
std::vector<Nest> largest_nests(const Program& program, const Stage& stage, const StageShape& shape);

}  // namespace ledge
