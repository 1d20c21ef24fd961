// Timeloop gives each level a mesh of its own, and finds multicast within each level. In ledge the instances divide
// the array's columns and then its rows, and multicast is found on each side. So the array's shape, the side of each
// spatial factor, and which dummy levels stay are chosen together, as near to Timeloop's as gives the same counts.
#include "importers/timeloop/layout.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "configs/hardware.hpp"
#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

constexpr std::int64_t kLongestSide = 1 << 16;
constexpr std::size_t kRows = 0;
constexpr std::size_t kColumns = 1;

bool any(const ByOperand<bool>& operands) { return std::ranges::count(operands, true) > 0; }

/// A spatial factor, and the level of Timeloop's that shares it out.
struct Shared {
  Factor factor;
  std::size_t level = 0;
};

struct Placement {
  Ways ways = kUnshared;
  bool exact = true;  ///< Whether the same instances share their inputs as in Timeloop.
};

/// Instances read the same inputs along a diagonal where an output's position and the kernel's are shared out together.
bool keeps_diagonals(std::span<const Shared> shared, unsigned on_rows) {
  for (const auto& [output, kernel] :
       {std::pair{Loop::rows, Loop::kernel_rows}, {Loop::columns, Loop::kernel_columns}}) {
    for (std::size_t i = 0; i < shared.size(); ++i) {
      for (std::size_t j = 0; j < shared.size(); ++j) {
        if (shared[i].factor.loop != output || shared[j].factor.loop != kernel) continue;
        if (((on_rows >> i & 1U) == (on_rows >> j & 1U)) != (shared[i].level == shared[j].level)) return false;
      }
    }
  }
  return true;
}

/// Gives each factor a side, within `room`, moving as few as it can from their own.
std::optional<Placement> place(std::span<const Shared> shared, std::array<std::int64_t, 2> room) {
  constexpr std::size_t kMostMoved = 12;
  unsigned own = 0;
  for (std::size_t i = 0; i < shared.size(); ++i) {
    if (room[kColumns] == 1 || (room[kRows] > 1 && !shared[i].factor.along_x)) own |= 1U << i;
  }
  std::optional<Placement> best;
  std::pair<bool, int> least{true, std::numeric_limits<int>::max()};
  for (unsigned moved = 0; moved < 1U << std::min(shared.size(), kMostMoved); ++moved) {
    Placement placement{.exact = keeps_diagonals(shared, own ^ moved)};
    std::array<std::int64_t, 2> used{1, 1};
    for (std::size_t i = 0; i < shared.size(); ++i) {
      const std::size_t side = ((own ^ moved) >> i & 1U) != 0 ? kRows : kColumns;
      used[side] *= shared[i].factor.trips;
      placement.ways[side][slot(shared[i].factor.loop)] *= shared[i].factor.trips;
    }
    const std::pair cost{!placement.exact, std::popcount(moved)};
    if (used[kRows] > room[kRows] || used[kColumns] > room[kColumns] || cost >= least) continue;
    least = cost;
    best = placement;
    if (placement.exact && moved == 0) break;
  }
  return best;
}

class Planner {
 public:
  Planner(Architecture architecture, Uses uses, const Problem& problem, Notes& notes)
      : levels_(std::move(architecture.levels)),
        uses_(std::move(uses.levels)),
        mapped_(uses.mapped),
        macs_(architecture.macs),
        problem_(problem),
        notes_(notes) {}

  Layout plan() {
    check_fanouts();
    narrow_small_memories();
    add_registers();
    const Plan chosen = choose();
    Layout layout{.rows = macs_.count / chosen.columns, .columns = chosen.columns, .off_chip = levels_.front()};
    for (std::size_t i = 1; i < chosen.kept.size(); ++i) {
      layout.levels.push_back(make_level(chosen.kept[i - 1], chosen.kept[i], chosen.ways[i - 1]));
    }
    layout.cell_ways = chosen.ways.back();
    choose_sides(chosen, layout);
    const Storage& top = levels_.front();
    if (!chosen.exact)
      notes_.add(*top.node, "the mesh is laid out otherwise here, so inputs may be multicast to other instances");
    if (chosen.columns != macs_.x) {
      notes_.add(*top.node, "the {} x {} MACs become {} x {}, so that every level divides the array",
                 macs_.count / macs_.x, macs_.x, layout.rows, layout.columns);
    }
    return layout;
  }

 private:
  struct Plan {
    std::vector<std::size_t> kept;  ///< Into `levels_`, with the outermost.
    std::int64_t columns = 1;
    std::vector<Ways> ways;  ///< Below each of `kept`.
    bool exact = true;
  };

  /// One past the last level are the MACs.
  std::int64_t instances(std::size_t level) const {
    return level < levels_.size() ? levels_[level].mesh.count : macs_.count;
  }

  /// A factor may use the fanout of the dummy levels right below its own.
  void check_fanouts() const {
    double used = 1;
    std::size_t first = 0;
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      for (const Factor& factor : uses_[i].spatial) used *= static_cast<double>(factor.trips);
      if (i + 1 < levels_.size() && !is_needed(i + 1)) continue;
      const std::int64_t fanout = instances(i + 1) / instances(first);
      if (used > static_cast<double>(fanout)) {
        levels_[first].node->fail(
            fmt::format("the mapping shares out {:.0f} ways below '{}', which has {} instances "
                        "below it; lower its spatial factors",
                        used, levels_[first].name, fanout));
      }
      used = 1;
      first = i + 1;
    }
  }

  bool is_needed(std::size_t level) const { return any(uses_[level].holds) || !uses_[level].temporal.empty(); }

  /// Timeloop's search chooses what passes a level by. ledge's does not, so a level needs a word for each operand.
  void narrow_small_memories() {
    for (std::size_t i = 1; i < levels_.size(); ++i) {
      LevelUse& use = uses_[i];
      const std::int64_t words = std::max<std::int64_t>(levels_[i].words.value_or(kOperands.size()), 1);
      for (const Operand operand : {Operand::inputs, Operand::outputs, Operand::weights}) {
        const std::size_t dropped = slot(operand);
        if (std::ranges::count(use.holds, true) <= words || !use.holds[dropped] || (mapped_ && use.keeps[dropped]))
          continue;
        use.holds[dropped] = use.keeps[dropped] = false;
        notes_.add(*levels_[i].node, "'{}' has too few words for every operand, so {} pass it by", levels_[i].name,
                   kOperandNames[dropped]);
      }
    }
  }

  /// Every operand needs a memory on ledge's chip.
  void add_registers() {
    const Storage top = levels_.front();
    if (!top.is_dram)
      notes_.add(*top.node, "'{}' is the outermost level, so it is off chip here, and has no size", top.name);
    LevelUse use;
    std::vector<std::string_view> homeless;
    for (const Operand operand : kOperands) {
      const std::size_t i = slot(operand);
      if (!uses_.front().keeps[i]) {
        notes_.add(*top.node, "{} bypass '{}', and come from off chip here all the same", kOperandNames[i], top.name);
      }
      use.holds[i] =
          std::none_of(uses_.begin() + 1, uses_.end(), [&](const LevelUse& level) { return level.holds[i]; });
      if (use.holds[i]) homeless.push_back(kOperandNames[i]);
    }
    if (homeless.empty()) return;
    notes_.add(*top.node, "nothing on chip holds {}, so each MAC gets a register, which a mapping passes by",
               join(homeless));
    levels_.push_back({.name = "registers",
                       .node = top.node,
                       .mesh = macs_,
                       .word_bits = top.word_bits,
                       .words = std::ssize(homeless)});
    uses_.push_back(use);
  }

  std::optional<Plan> try_plan(std::vector<std::size_t> kept, std::int64_t columns) const {
    if (kept.size() > kMostMemoryLevels + 1 || columns > kLongestSide || macs_.count / columns > kLongestSide)
      return std::nullopt;
    Plan plan{std::move(kept), columns};
    for (std::size_t i = 0; i < plan.kept.size(); ++i) {
      const std::size_t below = i + 1 < plan.kept.size() ? plan.kept[i + 1] : levels_.size();
      const std::int64_t outer = instances(plan.kept[i]);
      const std::int64_t inner = instances(below);
      if (columns % inner != 0 && inner % columns != 0) return std::nullopt;
      std::vector<Shared> shared;
      for (std::size_t level = plan.kept[i]; level < below; ++level) {
        for (const Factor& factor : uses_[level].spatial) shared.push_back({factor, level});
      }
      const std::int64_t across = std::min(inner, columns) / std::min(outer, columns);
      const std::optional<Placement> placement = place(shared, {inner / outer / across, across});
      if (!placement) return std::nullopt;
      plan.ways.push_back(placement->ways);
      plan.exact = plan.exact && placement->exact;
    }
    return plan;
  }

  /// Timeloop's own count of columns, and then the others from the squarest on.
  std::vector<std::int64_t> column_counts() const {
    std::vector<std::int64_t> counts;
    for (std::int64_t side = 1; side * side <= macs_.count; ++side) {
      if (macs_.count % side == 0) counts.insert(counts.end(), {side, macs_.count / side});
    }
    if (macs_.count % macs_.x == 0) counts.push_back(macs_.x);
    std::ranges::reverse(counts);
    return counts;
  }

  Plan choose() const {
    std::vector<std::size_t> fewest{0};
    std::vector<std::size_t> parted{0};  // With the dummies that stand between two sets of spatial factors.
    bool shares = !uses_.front().spatial.empty();
    for (std::size_t i = 1; i < levels_.size(); ++i) {
      if (is_needed(i)) fewest.push_back(i);
      if (is_needed(i) || (shares && !uses_[i].spatial.empty())) parted.push_back(i);
      shares = !uses_[i].spatial.empty() || (shares && !is_needed(i));
    }
    std::optional<Plan> inexact;
    for (const std::vector<std::size_t>& kept : {fewest, parted}) {
      for (const std::int64_t columns : column_counts()) {
        std::optional<Plan> plan = try_plan(kept, columns);
        if (plan && plan->exact) return *plan;
        if (!inexact) inexact = std::move(plan);
      }
    }
    if (inexact) return *inexact;
    levels_.front().node->fail(
        fmt::format("ledge takes up to {} levels on chip, and an array of up to {} MACs a side "
                    "that they divide; merge levels, or shrink the mesh",
                    kMostMemoryLevels, kLongestSide));
  }

  Level make_level(std::size_t above, std::size_t own, const Ways& ways) const {
    Level level{.storage = levels_[own], .holds = uses_[own].holds, .keeps = uses_[own].keeps, .ways = ways};
    if (!any(level.holds)) {
      notes_.add(*level.storage.node, "'{}' holds nothing, and stays as a memory for inputs that the mapping passes by",
                 level.storage.name);
      level.holds[slot(Operand::inputs)] = true;
    }
    level.tile.fill(1);
    const auto cover = [&](std::span<const Factor> factors) {
      for (const Factor& factor : factors) {
        std::int64_t& tile = level.tile[slot(factor.loop)];
        tile = std::min(checked_mul(tile, factor.trips), problem_.extent(factor.loop));
      }
    };
    for (std::size_t i = above; i < levels_.size(); ++i) {
      cover(uses_[i].spatial);
      if (i > above) cover(uses_[i].temporal);
    }
    for (const Factor& factor : uses_[above].temporal) {
      if (!level.order.empty() && level.order.back() == factor.loop) continue;
      if (std::erase(level.order, factor.loop) > 0) {
        notes_.add(*levels_[above].node, "several dimensions are {} here, and run as one loop at '{}'",
                   kLoopNames[slot(factor.loop)], levels_[above].name);
      }
      level.order.push_back(factor.loop);
    }
    return level;
  }

  /// A loop has one side: the mapping's, else the constraints'. Where both would do, sums go down the rows.
  void choose_sides(const Plan& plan, Layout& layout) const {
    std::array<LoopSet, 2> mapped;
    for (const Ways& ways : plan.ways) {
      for (const std::size_t side : {kRows, kColumns}) {
        for (const Loop loop : kLoops)
          mapped[side] = mapped[side] | (ways[side][slot(loop)] > 1 ? LoopSet{loop} : LoopSet{});
      }
    }
    std::array<LoopSet, 2> allowed;
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      if (instances(i) == instances(i + 1)) continue;
      LoopSet& of_x = allowed[instances(i) < plan.columns ? kColumns : kRows];
      of_x = of_x | uses_[i].along_x;
      LoopSet& of_y = allowed[instances(i + 1) > plan.columns ? kRows : kColumns];
      of_y = of_y | uses_[i].along_y;
    }
    const auto add = [&](LoopSet rows, LoopSet columns) {
      const LoopSet free = ~(layout.on_rows | layout.on_columns);
      if (layout.rows == 1) rows = {};
      if (layout.columns == 1) columns = {};
      const bool rows_would_idle = (layout.on_rows | (rows & ~columns)).empty() && !(columns & ~rows).empty();
      layout.on_rows = layout.on_rows | (free & rows & (rows_would_idle ? kAllLoops : kReductionLoops | ~columns));
      layout.on_columns = layout.on_columns | (free & columns & ~layout.on_rows);
    };
    add(mapped[kRows], mapped[kColumns]);
    add(allowed[kRows], allowed[kColumns]);
    const auto rest = [&](LoopSet side) {
      return side.empty() || (allowed[kRows] | allowed[kColumns]).empty() ? kAllLoops : LoopSet{};
    };
    add(rest(layout.on_rows), rest(layout.on_columns));
  }

  std::vector<Storage> levels_;
  std::vector<LevelUse> uses_;
  bool mapped_;
  Mesh macs_;
  const Problem& problem_;
  Notes& notes_;
};

}  // namespace

Layout lay_out(Architecture architecture, Uses uses, const Problem& problem, Notes& notes) {
  const double clock_hz = architecture.clock_hz;
  Layout layout = Planner(std::move(architecture), std::move(uses), problem, notes).plan();
  layout.clock_hz = clock_hz;
  return layout;
}

}  // namespace ledge::timeloop
