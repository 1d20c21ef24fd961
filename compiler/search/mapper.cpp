#include "compiler/search/mapper.hpp"

#include <cmath>
#include <limits>

#include "compiler/search/array_options.hpp"
#include "compiler/search/inner_search.hpp"
#include "program/window.hpp"

namespace ledge {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double sum(const ByOperand<double>& values) { return values[0] + values[1] + values[2]; }

double energy_of(const EnergyModel& model, const Activity& activity) {
  Energy energy;
  model.add(activity, energy);
  return energy.total_pj();
}

}  // namespace

Tiling plain_tiling(const Hardware& hardware) {
  Tiling tiling{.reloads = hardware.dma.reloads_tiles, .loads_skipped = hardware.dma.loads_skipped};
  for (const Operand operand : kOperands)
    tiling.single_buffer[slot(operand)] = hardware.outer_memory_for(operand).buffers == 1;
  return tiling;
}

Score score_of(const CostedTiling& costed, const Hardware& hardware, Objective objective) {
  const double cycles = std::max(LinkTiming(hardware).cycles(costed.pipeline), costed.level_time.busiest_cycles);
  return make_score(objective, cycles, sum(costed.pipeline.link_bytes()),
                    needs_energy(objective) ? costed.energy(EnergyModel(hardware)).total_pj() : 0);
}

Score score_of(TiledLayer layer, const MappedLayer& mapped, const Hardware& hardware, Objective objective) {
  layer.array = mapped.array;
  if (mapped.levels.empty()) return score_of(CostedTiling(layer, hardware, mapped.tiling), hardware, objective);
  return score_of(CostedTiling(layer, hardware, mapped.levels), hardware, objective);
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
        space_(mapper.inner_space_for(layer, pins)),
        in_full_(is_searched_in_full(layer.nest) &&
                 (space_ == nullptr || !has_inner_levels(space_->fastest()) || is_tiny(layer.nest))),
        cost_(layer, hardware_, space_ != nullptr ? &space_->fastest().front() : nullptr),
        link_(hardware_) {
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
    for (std::size_t operand = 0; operand < kOperands.size(); ++operand)
      trial_.single_buffer[operand] |= pins.single_buffer[operand];
    front_.clear();
  }

  /// `known` is a tiling that fits, if any is known, which the search has only to beat.
  Answer run(Bytes room, const MappedLayer* known) {
    const double weight_bytes = real(layer_.nest.weights()) * layer_.supplies[slot(Operand::weights)].off_chip *
                                real(layer_.uses[slot(Operand::weights)].stored_bits) / 8;
    uncut_weights_ = !pins_.tiled && weight_bytes > 0 && weight_bytes <= real(hardware_.uncut_weights_bytes);
    if (uncut_weights_) search_families();
    if (front_.empty()) {
      uncut_weights_ = false;
      if (known != nullptr) add_to_front(*known);
      search_families();
    }
    // The checker needs a tiling to find fault with.
    if (front_.empty()) front_.push_back(smallest());
    const MappedLayer leader = std::ranges::min(front_, {}, &MappedLayer::score);
    MappedLayer best = std::ranges::min(front_, {}, [](const MappedLayer& m) { return m.score.tie_break; });
    best.score.objective = leader.score.objective;
    return {room, best, leader};
  }

 private:
  /// A mapping that gives tiles leaves the kernel whole unless it names it.
  bool may_cut_kernel() const {
    return !uncut_weights_ && layer_.nest.kernel_taps() > 1 && std::ranges::max(pins_.tile) == 0;
  }

  /// Cutting the kernel loads the inputs again for each part, so a large layer does it only for want of room: where
  /// nothing else fits, or where the best tiling has had to leave rows of the array idle.
  bool is_cramped() const {
    if (front_.empty()) return true;
    const std::int64_t channels = std::ranges::min(front_, {}, &MappedLayer::score).tiling.tile[slot(Loop::channels)];
    return channels < std::min(layer_.nest.channels, side_for(layer_, Loop::channels, hardware_));
  }

  void search_families() {
    if (space_ == nullptr) return search_kernels();
    for (InnerFamily& family : space_->families) {
      const bool timed = mapper_.objective_ == Objective::latency;
      if (timed && !may_join_front({family.tilings.front().on_chip_cycles, 0})) break;
      inner_.emplace(family, layer_, hardware_, cost_, link_, *mapper_.energy_, mapper_.objective_,
                     [this](Score least) { return may_join_front(least); });
      search_kernels();
    }
  }

  TileCounts count_tiles() const {
    return inner_ ? cost_.counts(tiles_, inner_->on_array(tiles_.loops)) : cost_.counts(tiles_);
  }

  void search_kernels() {
    search_kernel(pins_.tile[slot(Loop::kernel_rows)], pins_.tile[slot(Loop::kernel_columns)]);
    if (!may_cut_kernel() || !(in_full_ || is_cramped())) return;
    for (const auto& [rows, columns] : kernel_ladder(layer_.nest)) search_kernel(rows, columns);
  }

  void search_kernel(std::int64_t rows, std::int64_t columns) {
    trial_.tile[slot(Loop::kernel_rows)] = rows;
    trial_.tile[slot(Loop::kernel_columns)] = columns;
    search_spreads();
  }

  void search_spreads() {
    if (pins_.spread || hardware_.grid.cores() == 1) return search_tiles(pins_.spread ? pins_.spread : trial_.spread);
    const auto spreads = [&](Loop loop, std::int64_t ways) {
      return loop == Loop::filters || (ways > 1 && (in_full_ || extent_of(layer_.nest, loop) > 1));
    };
    std::vector<std::pair<double, Spread>> by_compute;
    const LoopSet loops = spreadable_loops(layer_, hardware_);
    for (const Loop down : loops) {
      for (const Loop across : loops) {
        if (hardware_.grid.rows == hardware_.grid.columns && across < down) continue;
        if (!spreads(down, hardware_.grid.rows) || !spreads(across, hardware_.grid.columns)) continue;
        const TiledNest uncut(layer_.nest, {.spread = Spread{down, across}}, hardware_.grid);
        by_compute.push_back({array_work(uncut.loops(), layer_.array, layer_.uses, hardware_).cycles, {down, across}});
      }
    }
    // The likeliest first, so that the bound cuts the others short.
    std::ranges::sort(by_compute);
    for (const auto& [compute, spread] : by_compute) search_tiles(spread);
  }

  void list_candidates(Loop loop) {
    std::vector<std::int64_t>& sizes = mapper_.sizes_;
    const std::int64_t extent = extent_of(layer_.nest, loop);
    const std::int64_t ways = trial_.ways(loop, hardware_.grid);
    const std::int64_t pinned = (kKernelLoops.has(loop) ? trial_.tile : pins_.tile)[slot(loop)];
    if (pinned > 0 || kKernelLoops.has(loop) || (uncut_weights_ && indexes(loop, Operand::weights))) {
      sizes.assign(1, pinned);
    } else if (in_full_) {
      sizes.clear();
      for (std::int64_t size = extent; size > 0; --size) sizes.push_back(size);
    } else if (inner_) {
      inner_->list_sizes(loop, ways, sizes);
    } else {
      tile_ladder(extent, ways * side_for(layer_, loop, hardware_), sizes);
    }
    if (inner_) inner_->spread(loop, ways);
    std::vector<TiledLoop>& cuts = mapper_.candidates_[slot(loop)];
    cuts.clear();
    for (const std::int64_t size : sizes) cuts.push_back(cut_loop(extent, size, ways, false));
    make_whole(loop);
  }

  void list_reads(std::size_t index, Loop axis) {
    std::vector<AxisReads>& reads = mapper_.reads_[index];
    reads.clear();
    for (const TiledLoop& cut : candidates(axis)) reads.push_back(axis_reads(layer_.nest, trial_, axis, cut));
    tiles_.reads[index] = reads.data();
  }

  const std::vector<TiledLoop>& candidates(Loop loop) const { return mapper_.candidates_[slot(loop)]; }
  const TiledLoop& cut_of(Loop loop) const { return *tiles_.loops[slot(loop)]; }
  void choose(Loop loop, const TiledLoop& cut) { tiles_.loops[slot(loop)] = &cut; }
  void make_whole(Loop loop) { choose(loop, candidates(loop).front()); }

  /// Whole rows, parts of one row, or, where halos or a shortest command make it pay, near squares.
  bool is_useful_shape(const TiledLoop& batch, const TiledLoop& rows, const TiledLoop& columns) const {
    const auto pinned = [&](Loop loop) { return pins_.tile[slot(loop)] > 0; };
    if (in_full_ || pinned(Loop::batch) || pinned(Loop::rows) || pinned(Loop::columns)) return true;
    if (batch.share > 1) return rows.trips == 1 && columns.trips == 1;
    if (columns.trips == 1 || rows.share == 1) return true;
    const bool halos = row_window(layer_.nest).with_halo(trial_.halo[0]).halo() > 0;
    const bool fills_commands = layer_.array.commands.shortest_cycles > 1 && !layer_.array.commands.within_row;
    return (halos || fills_commands) && rows.tile <= columns.tile && columns.tile <= 2 * rows.tile;
  }

  void search_tiles(const std::optional<Spread>& spread) {
    trial_.spread = spread;
    for (const Loop loop : kLoops) list_candidates(loop);
    list_reads(0, Loop::rows);
    list_reads(1, Loop::columns);
    if (!may_win(~kKernelLoops)) return;
    for (const TiledLoop& batch : candidates(Loop::batch)) {
      for (const TiledLoop& columns : candidates(Loop::columns)) {
        for (const TiledLoop& rows : candidates(Loop::rows)) {
          if (!is_useful_shape(batch, rows, columns)) continue;
          choose(Loop::batch, batch);
          choose(Loop::rows, rows);
          choose(Loop::columns, columns);
          tiles_.reads = {&mapper_.reads_[0][&rows - candidates(Loop::rows).data()],
                          &mapper_.reads_[1][&columns - candidates(Loop::columns).data()]};
          if (may_win(~(kKernelLoops | kPixelLoops))) search_depth();
        }
      }
    }
  }

  /// A flat stream is cut within a pixel only when it is down to one, so that its tiles lie in a row in memory.
  bool is_flat_and_wide() const {
    return !in_full_ && !pins_.tiled && layer_.array.flat() &&
           product_over<&TiledLoop::share>(tiles_.loops, kPixelLoops) > 1;
  }

  void search_depth() {
    for (const TiledLoop& groups : candidates(Loop::groups)) {
      if (&groups != &candidates(Loop::groups).front() && is_flat_and_wide()) break;
      choose(Loop::groups, groups);
      for (const TiledLoop& filters : candidates(Loop::filters)) {
        choose(Loop::filters, filters);
        buffers_[2] = plain_buffer_bytes(Operand::outputs);
        if (buffers_[2] > free_[2] || !may_win({Loop::channels})) continue;
        for (const TiledLoop& channels : candidates(Loop::channels)) {
          choose(Loop::channels, channels);
          if (!search_orders()) break;
        }
        make_whole(Loop::channels);
      }
    }
    make_whole(Loop::filters);
    make_whole(Loop::groups);
  }

  double buffer_bytes(Operand operand) const {
    return cost_.buffer_bytes(tiles_, operand, buffer_copies(tiles_.loops, operand, trial_));
  }

  /// With nothing held, when the order does not matter.
  double plain_buffer_bytes(Operand operand) {
    trial_.hold = {};
    return buffer_bytes(operand);
  }

  /// Whether a tiling that scores no better than this could still be the one to take.
  bool may_join_front(Score least) const {
    const auto beats = [&](const MappedLayer& other) {
      return other.score.objective <= least.objective * (1 + slack_) && other.score.tie_break <= least.tie_break;
    };
    return least.objective <= limit_ && std::ranges::none_of(front_, beats);
  }

  void add_to_front(const MappedLayer& mapped) {
    limit_ = std::min(limit_, mapped.score.objective * (1 + tolerance_of(mapper_.objective_)) / (1 + slack_));
    std::erase_if(front_, [&](const MappedLayer& other) {
      return other.score.objective > limit_ ||
             (other.score.objective >= mapped.score.objective && other.score.tie_break >= mapped.score.tie_break);
    });
    front_.push_back(mapped);
  }

  /// Whether cutting the `open` loops, which are still whole, could lead to such a tiling.
  bool may_win(LoopSet open) {
    // Under inner levels a further cut can save a little, by letting another loop go innermost.
    if (front_.empty() || (in_full_ && inner_ && has_inner_levels(space_->fastest()))) return true;
    TileCounts counts = count_tiles();
    if (inner_ && inner_->is_too_slow(counts.work)) return false;
    // The first and last tiles may shrink with those loops, and a first tile of inputs to nothing but padding.
    for (const Operand operand : kOperands) {
      counts.once.flows[slot(operand)].exposed_bytes *= least_exposed_share(operand, open);
    }
    const auto padded = [&](Loop axis) {
      const Window first = loaded_window(layer_.nest, trial_, axis, {0, checked_round(cut_of(kernel_of(axis)).tile)});
      return first.pad >= first.extent;
    };
    if (padded(Loop::rows) || padded(Loop::columns)) counts.once.flows[0].exposed_bytes = 0;
    counts.once.tiles = kInfinity;
    const TilePipeline least = counts.pipeline(best_reuse(tiles_, trial_), trial_);
    return inner_ ? inner_->any_may_win(cut_trial(), least) : may_join_front(bound(counts.work, least));
  }

  double least_exposed_share(Operand operand, LoopSet open) const {
    const bool windows_open = operand == Operand::inputs && open.has(Loop::rows);
    if (!inner_ || windows_open) return 1 / std::max(tiles_.exposed(operand), 1.0);
    double share = 1;
    for (const Loop loop : open& loops_indexing(operand)) {
      share *= (operand == Operand::outputs ? 1 : candidates(loop).back().tile) / std::max(cut_of(loop).tile, 1.0);
    }
    return share;
  }

  /// The trial, with the sizes of the loops as they are cut now.
  Tiling cut_trial() const {
    Tiling tiling = trial_;
    for (const Loop loop : kLoops) tiling.tile[slot(loop)] = static_cast<std::int64_t>(cut_of(loop).tile);
    return tiling;
  }

  Score bound(const ArrayWork& work, const TilePipeline& pipeline) const {
    double energy_pj = 0;
    if (needs_energy(mapper_.objective_))
      energy_pj = energy_of(*mapper_.energy_, cost_.activity(tiles_, work, pipeline));
    return make_score(mapper_.objective_, std::ceil(link_.least_cycles(pipeline) * (1 - 1e-12)),
                      sum(pipeline.link_bytes()), energy_pj);
  }

  bool fits(const ByOperand<double>& buffers) const {
    for (std::size_t operand = 0; operand < 3; ++operand) {
      double total = 0;
      for (std::size_t other = 0; other < 3; ++other)
        total += memories_[other] == memories_[operand] ? buffers[other] : 0;
      if (total > free_[operand]) return false;
    }
    return true;
  }

  LoopSet cut_loops() const {
    LoopSet cut;
    for (const Loop loop : kLoops) {
      if (cut_of(loop).trips > 1) cut = cut | LoopSet{loop};
    }
    return cut;
  }

  /// Whether the array alone is too slow with these tiles, and shallower ones would only make more folds.
  bool is_too_shallow(const ArrayWork& work) const {
    const double depth = cut_of(Loop::channels).tile * real(layer_.nest.kernel_taps());
    return !inner_ && mapper_.objective_ == Objective::latency && work.cycles > limit_ &&
           depth <= real(side_for(layer_, Loop::channels, hardware_));
  }

  /// Returns whether fewer channels could do better.
  bool search_orders() {
    buffers_[0] = plain_buffer_bytes(Operand::inputs);
    buffers_[1] = plain_buffer_bytes(Operand::weights);
    if (!fits(buffers_)) return true;
    TileCounts counts = count_tiles();
    if (is_too_shallow(counts.work)) return false;
    if (inner_ && inner_->is_too_slow(counts.work)) return true;
    requests_ = cost_.add_rows(tiles_, counts);
    const TilePipeline least = counts.pipeline(best_reuse(tiles_, trial_), trial_);
    if (inner_ ? !inner_->any_may_win(cut_trial(), least) : !may_join_front(bound(counts.work, least))) return true;
    for (const LoopOrder& order : orders_->orders(cut_loops())) {
      trial_.order = order;
      trial_.hold = {};
      const Reuse plain = reuse_of(tiles_.loops, trial_);
      // Holding partial sums is much like a larger tile, so a large layer tries it only when told to.
      const bool spills = plain.passes[2] > 1 && cost_.holds(Operand::outputs);
      const bool may_spill = !spills || pins_.sums_on_chip != true;
      if (may_spill) search_holds(counts, plain, false);
      if (spills && pins_.sums_on_chip.value_or(in_full_)) search_holds(counts, plain, true);
    }
    return true;
  }

  void search_holds(const TileCounts& counts, const Reuse& plain, bool hold_sums) {
    for (const std::array<bool, 2> hold : {std::array{true, true}, {true, false}, {false, true}, {false, false}}) {
      Reuse reuse = plain;
      if (hold_sums) reuse.passes[2] = 1;
      bool pointless = false;
      for (std::size_t operand = 0; operand < 2; ++operand) {
        if (!hold[operand]) continue;
        pointless = pointless || trial_.reloads || plain.passes[operand] == 1 ||
                    layer_.supplies[operand].off_chip == 0 || !cost_.holds(kOperands[operand]);
        if (!trial_.reloads) reuse.passes[operand] = 1;
      }
      if (pins_.hold ? hold != *pins_.hold : pointless) continue;
      trial_.hold = {hold[0], hold[1], hold_sums};
      try_tiling(counts, reuse);
    }
  }

  void try_tiling(const TileCounts& counts, const Reuse& reuse) {
    TilePipeline pipeline = counts.pipeline(reuse, trial_);
    if (!inner_ && !may_join_front(bound(counts.work, pipeline))) return;
    ByOperand<double> buffers = buffers_;
    for (const Operand operand : kOperands) {
      if (trial_.hold[slot(operand)]) buffers[slot(operand)] = buffer_bytes(operand);
    }
    if (!fits(buffers)) return;
    cost_.add_misses(tiles_, trial_.order, reuse, requests_, pipeline);
    if (inner_) {
      return inner_->visit(cut_trial(), pipeline, [&](Score score, const Levels& levels) {
        add_to_front(as_mapped(levels.front().tiling, levels, score, buffers, space_->fits));
      });
    }
    const bool energy = needs_energy(mapper_.objective_);
    const Score score =
        make_score(mapper_.objective_, link_.cycles(pipeline), sum(pipeline.link_bytes()),
                   energy ? energy_of(*mapper_.energy_, cost_.activity(tiles_, counts.work, pipeline)) : 0);
    if (may_join_front(score)) add_to_front(as_mapped(cut_trial(), {}, score, buffers, true));
  }

  template <typename Number>
  MappedLayer as_mapped(const Tiling& tiling, Levels levels, Score score, const ByOperand<Number>& buffers,
                        bool fitting) const {
    MappedLayer mapped{
        .tiling = tiling, .score = score, .fits = fitting, .array = layer_.array, .levels = std::move(levels)};
    for (std::size_t operand = 0; operand < 3; ++operand) {
      mapped.buffer_bytes[operand] = static_cast<Bytes>(buffers[operand]);
      if (memories_[operand] == memories_[0]) mapped.room_bytes += mapped.buffer_bytes[operand];
    }
    return mapped;
  }

  MappedLayer smallest() {
    for (const Loop loop : kLoops) {
      const bool stays = kKernelLoops.has(loop) && !may_cut_kernel();
      trial_.tile[slot(loop)] =
          std::clamp<std::int64_t>(pins_.tile[slot(loop)], stays ? 0 : 1, extent_of(layer_.nest, loop));
    }
    trial_.order = orders_->orders({}).front();
    const std::array<bool, 2> hold = pins_.hold.value_or(std::array<bool, 2>{});
    trial_.hold = {hold[0], hold[1], pins_.sums_on_chip == true};
    Levels levels = space_ != nullptr ? space_->fastest() : Levels();
    if (!levels.empty()) levels.front().tiling = trial_;
    const CostedTiling costed =
        levels.empty() ? CostedTiling(layer_, hardware_, trial_) : CostedTiling(layer_, hardware_, levels);
    return as_mapped(trial_, levels, score_of(costed, hardware_, mapper_.objective_), costed.buffer_bytes, false);
  }

  Mapper& mapper_;
  const Hardware& hardware_;
  const TiledLayer& layer_;
  const LayerMapping& pins_;
  InnerSpace* const space_;
  const bool in_full_;
  /// Inner levels are dear to price, so there a part of the tolerance goes to passing over what is hardly better.
  const double slack_ =
      space_ != nullptr && has_inner_levels(space_->fastest()) && !in_full_ ? tolerance_of(mapper_.objective_) / 2 : 0;
  const TilingCost cost_;
  const LinkTiming link_;
  std::optional<InnerSearch> inner_;
  std::array<const Memory*, 3> memories_{};
  ByOperand<double> free_{};
  std::optional<OrderTable> pinned_orders_;
  OrderTable* orders_ = &mapper_.by_operand_;

  Footprints tiles_;
  ByOperand<double> buffers_{};  ///< With nothing held.
  ByOperand<Requests> requests_{};
  bool uncut_weights_ = false;
  Tiling trial_ = plain_tiling(hardware_);
  /// The tilings so far that no other beats in both parts of the score, with an objective up to `limit_`.
  std::vector<MappedLayer>& front_ = mapper_.front_;
  double limit_ = kInfinity;
};

std::size_t Mapper::QuestionHash::operator()(const Question& question) const {
  std::size_t hash = std::hash<const LayerMapping*>{}(question.pins);
  for (const Loop loop : kLoops) hash = hash * 8191 + static_cast<std::size_t>(extent_of(question.layer.nest, loop));
  for (const Supply& supply : question.layer.supplies) hash = hash * 2 + (supply.off_chip > 0 ? 1 : 0);
  return hash;
}

void Mapper::start(const Hardware& hardware, Objective objective) {
  hardware_ = &hardware;
  objective_ = objective;
  energy_.emplace(hardware);
  answers_.clear();
  inner_spaces_.clear();
  has_levels_ = needs_level_traffic(uncut_levels({.array = {.on_array = true}}, hardware, kNothingPinned), hardware);
  has_array_options_ = has_array_options(hardware, kNothingPinned);
}

InnerSpace* Mapper::inner_space_for(const TiledLayer& layer, const LayerMapping& pins) {
  if (!has_levels_ && !pins.cells && pins.passes_by == kNothingPinned.passes_by) return nullptr;
  Question question{layer, pins.tiled ? &pins : nullptr};
  question.layer.supplies = {};
  const auto [place, is_new] = inner_spaces_.try_emplace(question);
  if (is_new) place->second = inner_space(layer, *hardware_, pins);
  return &place->second;
}

MappedLayer Mapper::map(const TiledLayer& layer, Bytes room, const LayerMapping& pins) {
  if (!has_array_options_ && !pins.cells) return map_on_array(layer, room, pins);
  std::vector<MappedLayer> options;
  TiledLayer variant = layer;
  for (const ArrayLoops& array : array_options(layer, *hardware_, pins)) {
    variant.array = array;
    options.push_back(map_on_array(variant, room, pins));
  }
  MappedLayer best = std::ranges::min(options, {}, [](const MappedLayer& m) { return std::pair{!m.fits, m.score}; });
  const double least = best.score.objective;
  for (const MappedLayer& other : options) {
    if (!other.fits || other.score.tie_break >= best.score.tie_break) continue;
    // An answer's score has the best objective of its own options, which it may already be a little behind.
    if (score_of(layer, other, *hardware_, objective_).objective <= least * (1 + tolerance_of(objective_)))
      best = other;
  }
  best.score.objective = least;
  return best;
}

MappedLayer Mapper::map_on_array(const TiledLayer& layer, Bytes room, const LayerMapping& pins) {
  const bool pinned = pins.tiled || pins.halo != kNothingPinned.halo;
  std::vector<Answer>& answers = answers_[{layer, pinned ? &pins : nullptr}];
  const MappedLayer* known = nullptr;
  for (const Answer& answer : answers) {
    const bool leader_fits = answer.leader.fits && answer.leader.room_bytes <= room;
    // The best in more room is still the best if it and the leader fit, and what cannot fit there cannot here.
    if (answer.room >= room && ((leader_fits && answer.best.room_bytes <= room) || !answer.best.fits))
      return answer.best;
    if (leader_fits && (known == nullptr || answer.leader.score < known->score)) known = &answer.leader;
  }
  const Answer answer = Search(*this, layer, room, pins).run(room, known);
  answers.push_back(answer);
  return answer.best;
}

}  // namespace ledge
