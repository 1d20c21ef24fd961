#include "program/stages/stage_bands.hpp"

#include <algorithm>

#include "program/slots.hpp"

namespace ledge {
namespace {

/// Under a mask, bands come in up to this many sizes.
constexpr std::int64_t kKeySizes = 16;

/// Part of a loop, with the window that it reads. Parts that no edge of the input clips come out equal.
struct Piece {
  std::int64_t size = 1;
  std::int64_t inputs = 1;
  std::int64_t pad = 0;

  bool operator==(const Piece&) const = default;
};

Piece whole_piece(const MemberAxis& axis) { return {axis.extent(), axis.window.inputs, axis.window.pad}; }

std::int64_t reach_of(const MemberAxis& axis, const Window& kernel, std::int64_t size) {
  return size * kernel.stride + std::max<std::int64_t>(kernel.extent - 1, axis.halo);
}

/// The window that the kernel needs, whatever a mapping makes the tiles load.
Window kernel_window(const Member& member, std::size_t axis) {
  return axis == kRows ? row_window(member.nest) : axis == kColumns ? column_window(member.nest) : Window{};
}

Piece piece_of(const Member& member, std::size_t index, Interval made) {
  const MemberAxis& axis = member.axes[index];
  const std::int64_t start = made.first * axis.window.stride - axis.window.pad;
  const std::int64_t reach = reach_of(axis, kernel_window(member, index), made.size());
  return {made.size(), std::clamp<std::int64_t>(axis.window.inputs - std::max<std::int64_t>(start, 0), 0, reach),
          std::max<std::int64_t>(-start, 0)};
}

Nest nest_of(const StageShape& shape, const BandCut& cut, std::size_t index, const ByBandAxis<Piece>& pieces) {
  const Member& member = shape.members[index];
  Nest nest = member.nest;
  nest.groups = nest.groups / member.axes[kGroups].extent() * pieces[kGroups].size;
  const std::int64_t keys = pieces[kKeys].size;
  if (shape.attention) {
    nest.batch = nest.columns = nest.input_columns = 1;
    nest.rows = nest.input_rows = pieces[kBatch].size * pieces[kRows].size;
    if (member.multiplies) {
      (index == 0 ? nest.filters : nest.channels) = keys;
    } else {
      // A running softmax also goes over the sums so far, to rescale them.
      const bool rescales = index == shape.attention->softmax && cut.cuts(BandAxis::keys);
      nest.groups = pieces[kGroups].size * (keys + (rescales ? shape.last().nest.filters : 0));
    }
    return nest;
  }
  nest.batch = pieces[kBatch].size;
  nest.rows = pieces[kRows].size;
  nest.input_rows = pieces[kRows].inputs;
  nest.pad_top = static_cast<std::int32_t>(pieces[kRows].pad);
  nest.columns = pieces[kColumns].size;
  nest.input_columns = pieces[kColumns].inputs;
  nest.pad_left = static_cast<std::int32_t>(pieces[kColumns].pad);
  return nest;
}

Interval visible_keys(const StageShape& shape, Interval rows) {
  const std::int64_t keys = shape.last().axes[kKeys].extent();
  if (!shape.attention || shape.attention->mask.tokens == 0) return {0, keys};
  const auto [tokens, window] = shape.attention->mask;
  const std::int64_t past = keys - tokens;
  return {window == 0 ? 0 : std::max<std::int64_t>(past + rows.first + 1 - window, 0), past + rows.end};
}

/// Trips of one loop over bands in which a member does the same.
struct Run {
  Interval trips;
  Piece piece;
  bool first = false;         ///< Whether the member has done nothing in the trips before.
  std::int64_t keys = 1;      ///< Along the rows: how many each trip computes,
  std::int64_t new_keys = 0;  ///< and how many of those all its trips see first.
};

struct AxisRuns {
  std::vector<Run> runs;
  std::int64_t largest = 1;
  std::int64_t held = 1;
  bool keeps = false;
};

/// By member.
std::vector<AxisRuns> runs_along(const StageShape& shape, const BandCut& cut, std::size_t axis, MemberSet holds) {
  std::vector<AxisRuns> all(shape.members.size());
  AxisWalk walk(shape, cut, kBandAxes[axis]);
  std::int64_t seen = 0;
  for (std::int64_t trip = 0; trip < cut.trips[axis]; ++trip) {
    const std::span<const BandPart> parts = walk.at(trip);
    Run run{.trips = {trip, trip + 1}};
    if (axis == kRows && shape.attention) {
      const Interval visible = visible_keys(shape, parts.back().made);
      run.keys = keys_for(shape, parts.back().made).size();
      run.new_keys = visible.end - std::max(visible.first, seen);
      seen = visible.end;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto& [made, held] = parts[i];
      AxisRuns& own = all[i];
      own.largest = std::max(own.largest, made.size());
      own.held = std::max(own.held, held.size());
      own.keeps = own.keeps || held.size() > made.size();
      if (made.size() == 0) continue;
      const Member& member = shape.members[i];
      run.piece = cut.trips[axis] > 1 ? piece_of(member, axis, made) : whole_piece(member.axes[axis]);
      run.first = own.runs.empty();
      // The first band that loads held weights is like no other.
      const bool goes_on = !run.first && !(own.runs.back().first && has(holds, i) && axis != kGroups);
      if (Run* const last = goes_on ? &own.runs.back() : nullptr;
          last != nullptr && last->trips.end == trip && last->piece == run.piece && last->keys == run.keys) {
        ++last->trips.end;
        last->new_keys += run.new_keys;
      } else {
        own.runs.push_back(run);
      }
    }
  }
  return all;
}

/// Adds the bands that lie in one run of each outer loop: one set, or under a running softmax also the last keys' set.
void add_bands(const StageShape& shape, const BandCut& cut, std::size_t index, bool holds,
               const std::array<const Run*, kKeys>& runs, std::vector<EqualBands>& bands) {
  const Run& rows = *runs[kRows];
  EqualBands equal;
  ByBandAxis<Piece> pieces;
  for (std::size_t axis = 0; axis < kKeys; ++axis) {
    pieces[axis] = runs[axis]->piece;
    equal.box[axis] = runs[axis]->trips;
    equal.count = checked_mul(equal.count, runs[axis]->trips.size());
  }
  if (holds && !(runs[kBatch]->first && runs[kColumns]->first)) {
    equal.loaded_weights = 0;
  } else if (holds && shape.attention) {
    equal.loaded_weights = static_cast<double>(rows.new_keys) / static_cast<double>(rows.keys * rows.trips.size());
  } else if (holds) {
    equal.loaded_weights = rows.first ? 1 : 0;
  }
  const std::int64_t block = cut.cuts(BandAxis::keys) ? cut.size[kKeys] : rows.keys;
  const std::int64_t earlier = (rows.keys - 1) / block;
  const auto add = [&](Interval trips, std::int64_t keys) {
    pieces[kKeys].size = keys;
    EqualBands& added = bands.emplace_back(equal);
    added.nest = nest_of(shape, cut, index, pieces);
    added.box[kKeys] = trips;
    added.count = checked_mul(equal.count, trips.size());
    added.finishes = trips.end > earlier || index + 1 < shape.members.size();
  };
  if (earlier > 0) add({0, earlier}, block);
  add({earlier, earlier + 1}, rows.keys - earlier * block);
}

}  // namespace

AxisWalk::AxisWalk(const StageShape& shape, const BandCut& cut, BandAxis axis)
    : shape_(shape),
      axis_(axis),
      size_(cut.size[slot(axis)]),
      trips_(cut.trips[slot(axis)]),
      keeps_halos_(cut.keeps_halos && axis == BandAxis::rows),
      parts_(shape.members.size()),
      wanted_(parts_.size()),
      done_(parts_.size()) {}

std::span<const BandPart> AxisWalk::at(std::int64_t trip) {
  const std::int64_t all = shape_.last()[axis_].extent();
  const Interval band{trip * size_, std::min((trip + 1) * size_, all)};
  std::ranges::fill(wanted_, Interval{});
  if (trip == 0) std::ranges::fill(done_, 0);
  for (std::size_t i = parts_.size(); i-- > 0;) {
    const Member& member = shape_.members[i];
    const MemberAxis& axis = member[axis_];
    auto& [made, held] = parts_[i];
    if (trips_ == 1) {
      made = held = {0, axis.extent()};
      continue;
    }
    const std::int64_t done = done_[i];
    const Interval wanted = wanted_[i].size() > 0 ? axis.making(wanted_[i]) : Interval{done, done};
    made = wanted;
    if (!member.last_reader) {
      // It keeps pace with the last member.
      const double share = static_cast<double>(band.end) / static_cast<double>(all);
      made.end = axis.extent() == all ? band.end : checked_round(share * static_cast<double>(axis.extent()));
    }
    if (member.escapes) made = {std::min(made.first, done), trip + 1 == trips_ ? axis.extent() : made.end};
    // A rider gets every phase of the positions that its product computes, and has only this chance at them.
    if (member.rides && made.size() > 0) made = shape_.members[shape_.host_of(i)][axis_].with_all_phases(made);
    if (keeps_halos_) made = {std::max(made.first, done), std::max(made.end, done)};
    held = {std::min(made.first, wanted.first), made.end};
    done_[i] = std::max(done, made.end);
    const Interval read = made.size() > 0 ? axis.window.span(made) : Interval{};
    for (MemberSet left = member.producers; left != 0 && read.size() > 0; left &= left - 1) {
      Interval& sum = wanted_[std::countr_zero(left)];
      sum = sum.size() == 0 ? read : Interval{std::min(sum.first, read.first), std::max(sum.end, read.end)};
    }
  }
  return parts_;
}

Interval keys_for(const StageShape& shape, Interval rows) {
  const Interval visible = visible_keys(shape, rows);
  const Interval widest = visible_keys(shape, {shape.last().axes[kRows].extent() - rows.size(), 0});
  const std::int64_t most = shape.last().axes[kKeys].extent() - widest.first;
  const std::int64_t size = std::min(round_up(visible.size(), ceil_div(most, kKeySizes)), most);
  const std::int64_t first = std::max<std::int64_t>(visible.end - size, 0);
  return {first, first + size};
}

double least_visible(const Mask& mask, std::int64_t keys) {
  if (mask.tokens == 0) return 1;
  const double causal = 1 - static_cast<double>(mask.tokens - 1) / 2 / static_cast<double>(keys);
  // The first tokens may see less than a window.
  return mask.window == 0 ? causal
                          : causal * std::min(static_cast<double>(mask.window) / static_cast<double>(keys), 1.0);
}

double least_visible(const StageShape& shape) {
  return shape.attention ? least_visible(shape.attention->mask, shape.last().axes[kKeys].extent()) : 1;
}

Nest inner_nest(const StageShape& shape, const BandCut& cut, std::size_t member, const ByBandAxis<std::int64_t>& size) {
  const Member& own = shape.members[member];
  ByBandAxis<Piece> pieces;
  for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) {
    pieces[axis] = size[axis] == 0 ? whole_piece(own.axes[axis])
                                   : Piece{size[axis], reach_of(own.axes[axis], kernel_window(own, axis), size[axis])};
  }
  return nest_of(shape, cut, member, pieces);
}

std::vector<MemberBands> cut_stage(const StageShape& shape, const BandCut& cut, MemberSet holds) {
  std::array<std::vector<AxisRuns>, kKeys> along;
  for (std::size_t axis = 0; axis < kKeys; ++axis) along[axis] = runs_along(shape, cut, axis, holds);
  std::vector<MemberBands> all(shape.members.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    MemberBands& own = all[i];
    std::int64_t most_keys = 1;
    for (const Run& rows : along[kRows][i].runs) {
      most_keys = std::max(most_keys, rows.keys);
      for (const Run& groups : along[kGroups][i].runs) {
        for (const Run& batch : along[kBatch][i].runs) {
          for (const Run& columns : along[kColumns][i].runs) {
            add_bands(shape, cut, i, has(holds, i), {&groups, &batch, &columns, &rows}, own.bands);
          }
        }
      }
    }
    ByBandAxis<std::int64_t> largest{};
    ByBandAxis<std::int64_t> held{};
    for (std::size_t axis = 0; axis < kKeys; ++axis) {
      const AxisRuns& runs = along[axis][i];
      if (cut.trips[axis] == 1) continue;
      largest[axis] = runs.largest;
      held[axis] = runs.held;
    }
    largest[kKeys] = held[kKeys] = cut.cuts(BandAxis::keys) ? std::min(cut.size[kKeys], most_keys) : most_keys;
    own.largest = inner_nest(shape, cut, i, largest);
    own.held_elements = inner_nest(shape, cut, i, held).outputs();
    own.keeps_rows = along[kRows][i].keeps;
  }
  return all;
}

std::vector<Nest> largest_nests(const Program& program, const Stage& stage, const StageShape& shape) {
  std::vector<Nest> nests;
  for (const MemberBands& member : cut_stage(shape, program.cut_of(stage), 0)) nests.push_back(member.largest);
  return nests;
}

}  // namespace ledge
