#include "compiler/search/band_choices.hpp"

#include <bit>
#include <cmath>

#include "configs/hierarchy.hpp"
#include "program/slots.hpp"
#include "program/stages/stage_bands.hpp"

namespace ledge {
namespace {

double macs_of(const Nest& nest) {
  double macs = 1;
  for (const std::int64_t extent : extents_of(nest)) macs *= real(extent);
  return macs;
}

/// Falling sizes of band, from the whole axis down.
std::vector<std::int64_t> ladder(const StageShape& shape, const BandFreedom& freedom, std::size_t axis) {
  const std::int64_t extent = shape.last().axes[axis].extent();
  if (const std::optional<std::int64_t>& given = freedom.size[axis]) return {*given == 0 ? extent : *given};
  if (extent == 1) return {1};
  std::vector<std::int64_t> sizes;
  sizes.reserve(2 * std::bit_width(static_cast<std::uint64_t>(extent)) + 1);
  tile_ladder(extent, 1, sizes);
  std::erase_if(sizes, [&](std::int64_t size) { return ceil_div(extent, size) > kMostBands; });
  return sizes;
}

/// Adds a size between each two neighbours that leave room for one.
void refine(std::vector<std::int64_t>& sizes) {
  const std::int64_t extent = sizes.front();
  for (std::size_t i = sizes.size() - 1; i > 0; --i) {
    const std::int64_t between = ceil_div(extent, ceil_div(extent, (sizes[i - 1] + sizes[i]) / 2));
    if (between > sizes[i]) sizes.insert(sizes.begin() + static_cast<std::ptrdiff_t>(i), between);
  }
}

}  // namespace

const BandChoices::Sketch& BandChoices::sketch(const BandCut& cut, BandAxis axis) {
  const std::int64_t size = cut.size[slot(axis)];
  const std::int64_t trips = cut.trips[slot(axis)];
  const bool keeps_halos = cut.keeps_halos && axis == BandAxis::rows;
  for (const Sketch& known : sketches_[slot(axis)]) {
    if (known.size == size && known.keeps_halos == keeps_halos) return known;
  }
  Sketch& drawn = sketches_[slot(axis)].emplace_back(Sketch{size, keeps_halos});
  if (trips == 1 && !shape_.attention) {
    drawn.members.resize(shape_.members.size());
    return drawn;
  }
  drawn.members.assign(shape_.members.size(), {.work = 0, .held = 0});
  drawn.visible = drawn.widest = 0;
  // The first band, the last, and one in the middle that stands for the rest.
  AxisWalk walk(shape_, cut, axis);
  const auto sample = [&](std::int64_t trip, std::int64_t count) {
    if (trip > 1) walk.at(trip - 1);
    const std::span<const BandPart> parts = walk.at(trip);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Reach& reach = drawn.members[i];
      const double extent = real(shape_.members[i][axis].extent());
      reach.work += real(count * parts[i].made.size()) / extent;
      reach.held = std::max(reach.held, real(parts[i].held.size()) / extent);
      reach.keeps = reach.keeps || parts[i].held.size() > parts[i].made.size();
      if (trips > 1 && (trip == 0 || trip + 1 < trips)) reach.typical = std::max<std::int64_t>(parts[i].made.size(), 1);
    }
  };
  sample(0, 1);
  if (trips > 2) sample(trips / 2, trips - 2);
  if (trips > 1) sample(trips - 1, 1);

  if (!shape_.attention || axis != BandAxis::rows) {
    drawn.visible = drawn.widest = 1;
    return drawn;
  }
  const std::int64_t rows = shape_.last()[axis].extent();
  for (std::int64_t first = 0; first<rows; first += trips> 1 ? size : rows) {
    const Interval band{first, trips > 1 ? std::min(first + size, rows) : rows};
    const double share = real(keys_for(shape_, band).size()) / real(shape_.last()[BandAxis::keys].extent());
    drawn.visible += share * real(band.size()) / real(rows);
    drawn.widest = std::max(drawn.widest, share);
  }
  return drawn;
}

/// Goes from large bands to small ones: first whole groups and images, then rows, then columns or keys as well.
class BandChoices::Lister {
 public:
  Lister(BandChoices& owner, const StageSetting& setting, std::span<const LayerFloor* const> floors,
         const BandFreedom& freedom, const Effort& effort, Bytes room, const KnownLayers& known)
      : owner_(owner),
        shape_(owner.shape_),
        setting_(setting),
        floors_(floors),
        freedom_(freedom),
        effort_(effort),
        room_(real(room)),
        hardware_(known.hardware()),
        objective_(known.objective()),
        link_(hardware_),
        masked_(least_visible(shape_) < 1),
        weights_memory_(hardware_.outer_memory_for(Operand::weights)),
        holds_apart_(&weights_memory_ != &hardware_.outer_memory_for(Operand::inputs)),
        freed_(floors.size() + 1) {
    for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) sizes_[axis] = ladder(shape_, freedom, axis);
    if (effort.finely) refine(sizes_[kRows]);
    band_bytes_.reserve(floors.size());
    weight_bytes_.reserve(floors.size());
    weighted_.reserve(floors.size());
    for (std::size_t i = 0; i < floors.size(); ++i) {
      const StagedLayer& staged = setting.layers[i];
      band_bytes_.push_back(
          staged.needs_band ? real(kept_bytes(packed_bytes(staged.layer.nest.outputs(), staged.band_bits), hardware_))
                            : 0);
      weight_bytes_.push_back(staged.weight_bytes > 0 ? real(held_bytes(setting, i, {}, hardware_)) : 0);
      if (staged.weight_bytes > 0) weighted_.push_back(i);
    }
    std::ranges::stable_sort(weighted_, {}, [&](std::size_t i) { return setting.layers[i].weight_bytes; });
  }

  std::vector<EstimatedChoice> run() {
    std::vector<std::pair<std::int64_t, std::int64_t>> outer;
    for (const std::int64_t groups : sizes_[kGroups]) outer.emplace_back(groups, sizes_[kBatch].front());
    for (const std::int64_t batch : std::span(sizes_[kBatch]).subspan(1))
      outer.emplace_back(sizes_[kGroups].back(), batch);
    int roomy = 0;
    for (const auto& [groups, batch] : outer) {
      const bool innermost = groups == sizes_[kGroups].back() && (shape_.attention || batch == sizes_[kBatch].back());
      const bool cuts_rows = innermost || masked_ || effort_.finely;
      const std::span<const std::int64_t> heights =
          std::span(sizes_[kRows]).first(cuts_rows ? sizes_[kRows].size() : 1);
      // An attention has one column, and any other stage one key.
      const std::size_t axis = shape_.attention ? kKeys : kColumns;
      for (const std::int64_t width : sizes_[axis]) {
        ByBandAxis<std::int64_t> size{groups, batch};
        size[axis] = width;
        const double before = least_;
        const std::int64_t tallest = add_heights(size, heights);
        if (tallest == heights.front() && width == sizes_[axis].front()) ++roomy;
        if (!innermost || tallest == heights.front() || tallest >= 2 * width) break;
        // Narrower bands that brought nothing are seldom followed by better ones.
        if (!effort_.finely && !masked_ && tallest > 0 && least_ * (1 + effort_.least_gain) > before) break;
      }
      if (roomy >= effort_.sizes && !masked_) break;
    }
    std::ranges::stable_sort(listed_, {}, &EstimatedChoice::estimate);
    // Among those that seem as good as the best, the tie-break decides.
    const auto is_close = [&](const EstimatedChoice& other) {
      return other.estimate.objective <= listed_.front().estimate.objective * (1 + effort_.slack);
    };
    std::ranges::stable_sort(listed_.begin(), std::ranges::partition_point(listed_, is_close), {},
                             [](const EstimatedChoice& each) { return each.estimate.tie_break; });
    return std::move(listed_);
  }

 private:
  using Sketches = std::array<const Sketch*, kKeys>;

  /// Returns the tallest band that fits with all the weights that can be held, or 0.
  std::int64_t add_heights(ByBandAxis<std::int64_t> size, std::span<const std::int64_t> heights) {
    std::int64_t tallest = 0;
    const bool has_halos = shape_.has_row_halos;
    const double largest_bytes = std::ranges::max(band_bytes_);
    for (const bool keeps_halos : {true, false}) {
      if (keeps_halos != (has_halos && freedom_.keeps_halos.value_or(keeps_halos))) continue;
      int fitting = 0;
      int roomy = 0;
      for (const std::int64_t height : heights) {
        size[kRows] = height;
        const BandCut cut = shape_.cut_into(size, keeps_halos);
        if (cut.bands() > kMostBandsInAll) break;
        // Most cuts are far too large, even without their halos.
        if (!effort_.finely && !masked_ && largest_bytes > room_ * real(cut.bands())) continue;
        // Without a cut of the rows the two ways are one, and without any cut only a mask or a mapping makes a stage.
        if (has_halos && keeps_halos && !cut.keeps_halos && !freedom_.keeps_halos) continue;
        const bool wanted = cut.bands() > 1 || masked_ || setting_.pins.front() != &kNothingPinned;
        // Under a mask, smaller bands skip more.
        const std::optional<bool> complete = add_cut(cut, wanted, masked_ || fitting < effort_.sizes);
        if (!complete) continue;
        ++fitting;
        if (!*complete) continue;
        tallest = std::max(tallest, height);
        if (++roomy >= effort_.sizes && !masked_) break;
      }
    }
    return tallest;
  }

  /// Nothing if the cut does not fit. Otherwise, whether smaller bands would hold no more weights.
  std::optional<bool> add_cut(const BandCut& cut, bool wanted, bool also_partly) {
    Sketches sketches{};
    for (std::size_t axis = 0; axis < kKeys; ++axis) sketches[axis] = &owner_.sketch(cut, kBandAxes[axis]);
    double left = room_ - needed_bytes(cut, sketches);
    if (left < 0) return std::nullopt;
    if (!wanted) return true;

    const bool can_hold = cut.trips[kBatch] * cut.trips[kColumns] * cut.trips[kRows] > 1 && !cut.cuts(BandAxis::keys) &&
                          !hardware_.dma.reloads_tiles;
    if (holds_apart_) left = real(weights_memory_.size_bytes);
    const double most = holds_apart_ ? left : room_;
    MemberSet holdable = 0;
    MemberSet fitting = 0;
    double all_bytes = 0;
    for (const bool must : {true, false}) {
      for (const std::size_t i : weighted_) {
        if (!can_hold || !has(freedom_.may_hold, i) || has(freedom_.must_hold, i) != must) continue;
        holdable |= only(i);
        all_bytes += cut.cuts(BandAxis::groups) ? real(held_bytes(setting_, i, cut, hardware_)) : weight_bytes_[i];
        if (all_bytes <= left) fitting |= only(i);
      }
    }
    // In a memory of their own, they would leave the other steps' tiles a room that the mapper does not know of.
    if (holds_apart_ &&
        (std::cmp_less(std::popcount(fitting), weighted_.size()) || !can_keep(hardware_, Operand::weights) ||
         weights_memory_.holds(Operand::outputs) || !reads_held_in_place(hardware_)))
      fitting = 0;
    const MemberSet least = freedom_.must_hold & holdable;
    if ((fitting & least) != least) return std::nullopt;
    const bool complete = fitting == holdable || holds_apart_ || 4 * all_bytes > 3 * most;
    if (!complete && !also_partly) return false;
    const std::vector<double>& compute = compute_cycles(cut, sketches);
    const auto list = [&](MemberSet holds) {
      listed_.push_back({{cut, holds}, estimate({cut, holds}, sketches, compute)});
      least_ = std::min(least_, listed_.back().estimate.objective);
    };
    list(fitting);
    // Where they take much of what the tiles could have, it may be better to load them again.
    const bool crowds = !holds_apart_ && 4 * all_bytes > left;
    if (fitting != least && crowds && also_partly) list(least);
    return complete;
  }

  /// The most that band buffers and tiles take at once.
  double needed_bytes(const BandCut& cut, const Sketches& sketches) {
    const double keys = std::min(sketches[kRows]->widest, 1 / real(cut.trips[kKeys]));
    std::ranges::fill(freed_, 0);
    double lasting = real(sums_bytes(setting_, cut, hardware_));
    double live = 0;
    double most = 0;
    double tiles = 0;
    double ended = 0;
    for (std::size_t i = 0; i < floors_.size(); ++i) {
      const Member& member = shape_.members[i];
      if (!member.rides) {
        live -= std::exchange(ended, 0);
        tiles = std::min(real(floors_[i]->mapped->room_bytes), room_ * effort_.tile_share);
      }
      double bytes = band_bytes_[i] * keys;
      for (const Sketch* along : sketches) bytes *= along->members[i].held;
      if (sketches[kRows]->members[i].keeps) {
        lasting += bytes;
      } else if (member.last_reader) {
        live += bytes;
        freed_[*member.last_reader] += bytes;
      }
      ended += freed_[i];
      most = std::max(most, live + tiles);
    }
    return lasting + most;
  }

  static double work_of(std::size_t i, const Sketches& sketches) {
    double work = sketches[kRows]->visible;
    for (const Sketch* along : sketches) work *= along->members[i].work;
    return work;
  }

  const std::vector<double>& compute_cycles(const BandCut& cut, const Sketches& sketches) const {
    for (const auto& [known, cycles] : owner_.compute_) {
      if (known == cut) return cycles;
    }
    std::vector<double>& cycles = owner_.compute_.emplace_back(cut, floors_.size()).second;
    for (std::size_t i = 0; i < floors_.size(); ++i) {
      if (shape_.members[i].rides) continue;
      ByBandAxis<std::int64_t> size = cut.size;
      for (std::size_t axis = 0; axis < kKeys; ++axis) size[axis] = sketches[axis]->members[i].typical;
      const TiledLayer& layer = setting_.layers[i].layer;
      const Nest nest = inner_nest(shape_, cut, i, size);
      const TiledNest uncut(nest, {.spread = floors_[i]->on_chip->tiling.spread}, hardware_.grid);
      cycles[i] = array_work(uncut.loops(), floors_[i]->on_chip->array, layer.uses, hardware_).cycles *
                  work_of(i, sketches) * macs_of(layer.nest) / macs_of(nest);
    }
    return cycles;
  }

  Score estimate(const StageChoice& choice, const Sketches& sketches, std::span<const double> compute) const {
    const BandCut& cut = choice.cut;
    const double visible = sketches[kRows]->visible;
    const double bands = real(cut.bands()) * (cut.cuts(BandAxis::keys) ? visible : 1);
    const double reloads = real(cut.trips[kBatch] * cut.trips[kColumns] * cut.trips[kRows]) * visible;
    Score total;
    for (std::size_t i = 0; i < floors_.size(); ++i) {
      if (shape_.members[i].rides) continue;
      const LayerFloor& floor = *floors_[i];
      const double on_chip = floor.on_chip->score.objective;
      const double work = work_of(i, sketches);
      const ByOperand<double> times{work / visible, has(choice.holds, i) ? visible : reloads, work / visible};
      TilePipeline band = floor.once;
      band.tiles = HUGE_VAL;
      band.compute_cycles = compute[i] / bands;
      // A band of one tile needs no spare buffer, so its folds may be twice as long as any of the whole layer.
      const double halved = effort_.finely ? 0.5 : 0;
      const double tiled = std::max(compute[i], (on_chip - band.start_cycles) * work);
      if (objective_ == Objective::latency) band.compute_cycles = std::lerp(tiled, compute[i], halved) / bands;
      double once_bytes = 0;
      double bytes = 0;
      for (std::size_t operand = 0; operand < times.size(); ++operand) {
        TileFlow& flow = band.flows[operand];
        once_bytes += flow.bytes;
        bytes += flow.bytes * times[operand];
        flow.bytes *= times[operand] / bands;
        flow.exposed_bytes = operand == slot(Operand::weights) && has(choice.holds, i) ? 0 : std::min(flow.bytes, 1.0);
      }
      const double cycles = link_.least_cycles(band) * bands;
      const double whole_score = floor.mapped->score.objective;
      const double moving = once_bytes > 0 ? (whole_score - on_chip) * bytes / once_bytes : 0;
      const double objective = objective_ == Objective::latency ? cycles : on_chip * work + moving;
      total = total + Score{effort_.finely ? objective : std::max(objective, whole_score * visible),
                            objective_ == Objective::latency ? bytes : cycles};
    }
    return total;
  }

  BandChoices& owner_;
  const StageShape& shape_;
  const StageSetting& setting_;
  const std::span<const LayerFloor* const> floors_;
  const BandFreedom& freedom_;
  const Effort& effort_;
  const double room_;
  const Hardware& hardware_;
  const Objective objective_;
  const LinkTiming link_;
  const bool masked_;
  const Memory& weights_memory_;
  const bool holds_apart_;  ///< Whether weights have another memory than the bands.
  ByBandAxis<std::vector<std::int64_t>> sizes_;
  std::vector<double> band_bytes_;     ///< By member, of its whole output.
  std::vector<double> weight_bytes_;   ///< Likewise, of all its groups.
  std::vector<std::size_t> weighted_;  ///< The members that load weights, the smallest first.
  std::vector<double> freed_;          ///< By member: the bands that it is the last to read.
  std::vector<EstimatedChoice> listed_;
  double least_ = HUGE_VAL;  ///< Of their objectives.
};

std::vector<EstimatedChoice> BandChoices::list(const StageSetting& setting, std::span<const LayerFloor* const> floors,
                                               const BandFreedom& freedom, const Effort& effort, Bytes room,
                                               const KnownLayers& known) {
  return Lister(*this, setting, floors, freedom, effort, room, known).run();
}

StageChoice BandChoices::smallest(const BandFreedom& freedom) const {
  ByBandAxis<std::int64_t> size{};
  for (const std::size_t axis : {kGroups, kBatch, kColumns, kRows, kKeys})
    size[axis] = axis == kRows ? ladder(shape_, freedom, axis).back() : freedom.size[axis].value_or(0);
  return {shape_.cut_into(size, freedom.keeps_halos == true)};
}

}  // namespace ledge
