#include "compiler/search/mapper.hpp"

#include <cmath>
#include <limits>

namespace ledge {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool needs_energy(Objective objective) {
  return objective == Objective::energy || objective == Objective::energy_delay;
}

Score make_score(Objective objective, double cycles, double link_bytes, double energy_pj) {
  switch (objective) {
    case Objective::latency: return {cycles, link_bytes};
    case Objective::energy: return {energy_pj, cycles};
    // The root of the product ranks a layer's tilings the same, and grows in step with the layer, so it can be summed.
    case Objective::energy_delay: return {std::sqrt(energy_pj * cycles), cycles};
    case Objective::traffic: return {link_bytes, cycles};
  }
  return {};
}

double sum(const std::array<double, 3>& values) { return values[0] + values[1] + values[2]; }

double energy_of(const EnergyModel& model, const Activity& activity) {
  Energy energy;
  model.add(activity, energy);
  return energy.total_pj();
}

}  // namespace

Score score_of(const CostedTiling& costed, const Hardware& hardware, Objective objective) {
  const Activity activity = costed.cost.activity(costed.cuts, costed.pieces, costed.reuse);
  return make_score(objective, costed.cost.cycles(costed.pieces, costed.reuse), sum(activity.link_bytes),
                    energy_of(EnergyModel(hardware), activity));
}

/// Cuts one loop after another. Cutting a loop never saves a cycle of compute or a byte of traffic, so the loops that
/// are still whole give a lower bound for all ways to go on.
class Mapper::Search {
 public:
  Search(Mapper& mapper, const TiledLayer& layer, Bytes room, const LayerMapping& pins)
      : mapper_(mapper),
        hardware_(*mapper.hardware_),
        layer_(layer),
        pins_(pins),
        in_full_(is_searched_in_full(layer.nest)) {
    const Memory& inputs_memory = hardware_.outer_memory_for(Operand::inputs);
    for (const Operand operand : kOperands) {
      memories_[slot(operand)] = &hardware_.outer_memory_for(operand);
      const Memory& memory = *memories_[slot(operand)];
      free_[slot(operand)] = static_cast<double>(&memory == &inputs_memory ? room : memory.size_bytes);
    }
    if (!pins.order.empty()) {
      orders_ = &pinned_orders_.emplace(OrderTable::all(pins.order));
    } else if (in_full_ && layer.weighted()) {
      orders_ = mapper.all_orders_ ? &*mapper.all_orders_ : &mapper.all_orders_.emplace(OrderTable::all());
    }
    trial_.halo = pins.halo;
  }

  /// `known` is a tiling that fits, if any is known, which the search has only to beat.
  MappedLayer run(const MappedLayer* known) {
    if (known != nullptr) best_ = *known;
    search_spreads();
    // The checker needs a tiling to find fault with.
    if (!best_.fits) take_smallest();
    return best_;
  }

 private:
  void search_spreads() {
    if (pins_.spread || hardware_.grid.tiles() == 1) return search_tiles(pins_.spread.value_or(trial_.spread));
    const auto spreads = [&](Loop loop, std::int64_t ways) {
      return loop == Loop::filters ||
             (ways > 1 && loop != Loop::channels && (in_full_ || extent_of(layer_.nest, loop) > 1));
    };
    std::vector<std::pair<double, std::array<Loop, 2>>> by_compute;
    for (const Loop down : kLoops) {
      for (const Loop across : kLoops) {
        if (hardware_.grid.rows == hardware_.grid.columns && across < down) continue;
        if (!spreads(down, hardware_.grid.rows) || !spreads(across, hardware_.grid.columns)) continue;
        const CostedTiling whole(layer_, hardware_, {.spread = {down, across}});
        by_compute.push_back({whole.pieces.compute, {down, across}});
      }
    }
    // The likeliest first, so that the bound cuts the others short.
    std::ranges::sort(by_compute);
    for (const auto& [compute, spread] : by_compute) search_tiles(spread);
  }

  void list_candidates(Loop loop) {
    std::vector<std::int64_t>& sizes = mapper_.sizes_;
    const std::int64_t extent = extent_of(layer_.nest, loop);
    if (const std::int64_t pinned = pins_.tile[slot(loop)]; pinned > 0) {
      sizes.assign(1, pinned);
    } else if (in_full_) {
      sizes.clear();
      for (std::int64_t size = extent; size > 0; --size) sizes.push_back(size);
    } else {
      const bool shares_side = loop == Loop::rows && layer_.nest.columns > 1;
      tile_ladder(extent, cost_->ways(loop) * (shares_side ? 1 : cost_->array_side(loop)), sizes);
    }
    std::vector<Cut>& candidates = mapper_.candidates_[slot(loop)];
    candidates.clear();
    for (const std::int64_t size : sizes) candidates.push_back(cost_->cut(loop, size));
    cuts_[slot(loop)] = &candidates.front();
  }

  const std::vector<Cut>& candidates(Loop loop) const { return mapper_.candidates_[slot(loop)]; }

  /// Whole rows, pieces of one row, or, where halos or the grid make it pay, near squares.
  bool is_useful_shape(const Cut& batch, const Cut& rows, const Cut& columns) const {
    const auto pinned = [&](Loop loop) { return pins_.tile[slot(loop)] > 0; };
    if (in_full_ || pinned(Loop::batch) || pinned(Loop::rows) || pinned(Loop::columns)) return true;
    if (batch.share > 1) return rows.trips == 1 && columns.trips == 1;
    if (columns.trips == 1 || rows.share == 1) return true;
    const bool halos = cost_->window(Loop::rows).halo() > 0;
    return halos && rows.tile <= columns.tile && columns.tile <= 2 * rows.tile;
  }

  void search_tiles(std::array<Loop, 2> spread) {
    trial_.spread = spread;
    const TileCost cost(layer_, hardware_, trial_);
    cost_ = &cost;
    for (const Loop loop : kLoops) list_candidates(loop);
    pixel_folds_ = cost.pixel_folds(cuts_);
    if (!may_win()) return;
    for (const Cut& batch : candidates(Loop::batch)) {
      for (const Cut& columns : candidates(Loop::columns)) {
        for (const Cut& rows : candidates(Loop::rows)) {
          if (!is_useful_shape(batch, rows, columns)) continue;
          cuts_[slot(Loop::batch)] = &batch;
          cuts_[slot(Loop::rows)] = &rows;
          cuts_[slot(Loop::columns)] = &columns;
          pixel_folds_ = cost.pixel_folds(cuts_);
          if (may_win()) search_depth();
        }
      }
    }
  }

  /// A flat stream is cut within a pixel only when it is down to one, so that its pieces lie in a row in memory.
  bool is_flat_and_wide() const {
    if (in_full_ || pins_.tiled || layer_.on_array || layer_.lane_a_group()) return false;
    return cuts_[slot(Loop::batch)]->share * cuts_[slot(Loop::rows)]->share * cuts_[slot(Loop::columns)]->share > 1;
  }

  void search_depth() {
    for (const Cut& groups : candidates(Loop::groups)) {
      if (&groups != &candidates(Loop::groups).front() && is_flat_and_wide()) break;
      cuts_[slot(Loop::groups)] = &groups;
      for (const Cut& filters : candidates(Loop::filters)) {
        cuts_[slot(Loop::filters)] = &filters;
        buffers_[2] = cost_->buffer_bytes(cuts_, Operand::outputs, kLoops, false);
        if (buffers_[2] > free_[2] || !may_win()) continue;
        for (const Cut& channels : candidates(Loop::channels)) {
          cuts_[slot(Loop::channels)] = &channels;
          search_orders();
        }
        make_whole(Loop::channels);
      }
    }
    make_whole(Loop::filters);
    make_whole(Loop::groups);
  }

  void make_whole(Loop loop) { cuts_[slot(loop)] = &candidates(loop).front(); }

  /// Whether cutting the loops that are still whole could beat the best so far.
  bool may_win() const {
    if (!best_.fits) return true;
    Pieces pieces = cost_->pieces(cuts_, pixel_folds_);
    // The first and last tiles may shrink to one element, and a first tile of inputs to nothing but padding.
    const auto padded = [&](Loop loop) { return cost_->window(loop).pad >= cost_->window(loop).extent; };
    for (double& elements : pieces.exposed) elements = std::min(elements, 1.0);
    if (padded(Loop::rows) || padded(Loop::columns)) pieces.exposed[0] = 0;
    pieces.count = kInfinity;
    return bound(pieces, {}) < best_.score;
  }

  Score bound(const Pieces& pieces, const Reuse& reuse) const {
    double energy_pj = 0;
    if (needs_energy(mapper_.objective_)) {
      Activity activity = cost_->activity(cuts_, pieces, reuse);
      activity.tile_bytes = {};
      energy_pj = energy_of(*mapper_.energy_, activity);
    }
    return make_score(mapper_.objective_, std::ceil(cost_->least_cycles(pieces, reuse) * (1 - 1e-12)),
                      sum(cost_->link_bytes(pieces, reuse)), energy_pj);
  }

  bool fits(const std::array<double, 3>& buffers) const {
    for (std::size_t operand = 0; operand < 3; ++operand) {
      double total = 0;
      for (std::size_t other = 0; other < 3; ++other)
        total += memories_[other] == memories_[operand] ? buffers[other] : 0;
      if (total > free_[operand]) return false;
    }
    return true;
  }

  unsigned cut_loops() const {
    unsigned bits = 0;
    for (const Loop loop : kLoops) bits |= cuts_[slot(loop)]->trips > 1 ? 1U << slot(loop) : 0;
    return bits;
  }

  void search_orders() {
    const Pieces pieces = cost_->pieces(cuts_, pixel_folds_);
    if (best_.fits && !(bound(pieces, {}) < best_.score)) return;
    buffers_[0] = cost_->buffer_bytes(cuts_, Operand::inputs, kLoops, false);
    buffers_[1] = cost_->buffer_bytes(cuts_, Operand::weights, kLoops, false);
    if (!fits(buffers_)) return;
    for (const LoopOrder& order : orders_->orders(cut_loops())) {
      const Reuse plain = TileCost::reuse(cuts_, order, {});
      // Holding partial sums is much like a larger tile, so a large layer tries it only when told to.
      const bool may_spill = plain.passes[2] == 1 || pins_.sums_on_chip != true;
      if (may_spill) search_holds(pieces, order, plain, false);
      if (plain.passes[2] > 1 && pins_.sums_on_chip.value_or(in_full_)) search_holds(pieces, order, plain, true);
    }
  }

  void search_holds(const Pieces& pieces, const LoopOrder& order, const Reuse& plain, bool hold_sums) {
    for (const std::array<bool, 2> hold : {std::array{true, true}, {true, false}, {false, true}, {false, false}}) {
      Reuse reuse = plain;
      if (hold_sums) reuse.passes[2] = 1;
      bool pointless = false;
      for (std::size_t operand = 0; operand < 2; ++operand) {
        if (!hold[operand]) continue;
        pointless = pointless || plain.passes[operand] == 1 || layer_.streams[operand].off_chip == 0;
        reuse.passes[operand] = 1;
      }
      if (pins_.hold ? hold != *pins_.hold : pointless) continue;
      if (best_.fits && !(bound(pieces, reuse) < best_.score)) continue;
      std::array<double, 3> buffers = buffers_;
      for (std::size_t operand = 0; operand < 2; ++operand) {
        if (hold[operand]) buffers[operand] = cost_->buffer_bytes(cuts_, kOperands[operand], order, true);
      }
      if (hold_sums) buffers[2] = cost_->buffer_bytes(cuts_, Operand::outputs, order, true);
      if (!fits(buffers)) continue;

      const bool energy = needs_energy(mapper_.objective_);
      const Score score =
          make_score(mapper_.objective_, cost_->cycles(pieces, reuse), sum(cost_->link_bytes(pieces, reuse)),
                     energy ? energy_of(*mapper_.energy_, cost_->activity(cuts_, pieces, reuse)) : 0);
      if (best_.fits && !(score < best_.score)) continue;
      for (const Loop loop : kLoops) trial_.tile[slot(loop)] = cuts_[slot(loop)]->tile;
      trial_.order = order;
      trial_.hold = {hold[0], hold[1], hold_sums};
      take(score, buffers);
      best_.fits = true;
    }
  }

  template <typename Number>
  void take(Score score, const std::array<Number, 3>& buffers) {
    best_ = {.tiling = trial_, .score = score};
    for (std::size_t operand = 0; operand < 3; ++operand) {
      best_.buffer_bytes[operand] = static_cast<Bytes>(buffers[operand]);
      if (memories_[operand] == memories_[0]) best_.room_bytes += best_.buffer_bytes[operand];
    }
  }

  void take_smallest() {
    for (const Loop loop : kLoops) {
      trial_.tile[slot(loop)] = std::clamp<std::int64_t>(pins_.tile[slot(loop)], 1, extent_of(layer_.nest, loop));
    }
    trial_.order = orders_->orders(0).front();
    const std::array<bool, 2> hold = pins_.hold.value_or(std::array<bool, 2>{});
    trial_.hold = {hold[0], hold[1], pins_.sums_on_chip == true};
    const CostedTiling costed(layer_, hardware_, trial_);
    take(score_of(costed, hardware_, mapper_.objective_), costed.buffer_bytes);
  }

  Mapper& mapper_;
  const Hardware& hardware_;
  const TiledLayer& layer_;
  const LayerMapping& pins_;
  const bool in_full_;
  std::array<const Memory*, 3> memories_{};
  std::array<double, 3> free_{};
  std::optional<OrderTable> pinned_orders_;
  OrderTable* orders_ = &mapper_.by_operand_;

  const TileCost* cost_ = nullptr;
  Cuts cuts_{};
  double pixel_folds_ = 0;
  std::array<double, 3> buffers_{};  ///< With nothing held.
  Tiling trial_;
  MappedLayer best_;
};

std::size_t Mapper::QuestionHash::operator()(const Question& question) const {
  std::size_t hash = std::hash<const LayerMapping*>{}(question.pins);
  for (const Loop loop : kLoops) hash = hash * 8191 + static_cast<std::size_t>(extent_of(question.layer.nest, loop));
  for (const Stream& stream : question.layer.streams) hash = hash * 2 + (stream.off_chip > 0 ? 1 : 0);
  return hash;
}

void Mapper::start(const Hardware& hardware, Objective objective) {
  hardware_ = &hardware;
  objective_ = objective;
  energy_.emplace(hardware);
  answers_.clear();
}

MappedLayer Mapper::map(const TiledLayer& layer, Bytes room, const LayerMapping& pins) {
  const bool pinned = pins.tiled || pins.halo != kNothingPinned.halo;
  std::vector<Answer>& answers = answers_[{layer, pinned ? &pins : nullptr}];
  const MappedLayer* known = nullptr;
  for (const Answer& answer : answers) {
    const bool fits_here = answer.best.fits && answer.best.room_bytes <= room;
    // The best in more room is still the best if it fits, and what cannot fit there cannot here.
    if (answer.room >= room && (fits_here || !answer.best.fits)) return answer.best;
    if (fits_here && (known == nullptr || answer.best.score < known->score)) known = &answer.best;
  }
  const MappedLayer best = Search(*this, layer, room, pins).run(known);
  answers.push_back({room, best});
  return best;
}

}  // namespace ledge
