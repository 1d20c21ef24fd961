#include "compiler/edgetpu/bands.hpp"

namespace ledge {
namespace {

constexpr Bytes kNoLimit = std::numeric_limits<Bytes>::max();

/// One axis of a band, followed from the chain's last step back to its first.
class BandedSide {
 public:
  /// `share` is the part of the axis that the largest band has, if that is more than an even one.
  BandedSide(std::int64_t bands, std::int64_t cores, double share = 0) : bands_(bands), cores_(cores), share_(share) {}

  /// Of a tensor with this extent, with the halo that later steps need. With two bands, each has one inner edge.
  std::int64_t extent(std::int64_t whole) const {
    const std::int64_t own = std::max(ceil_div(whole, bands_), checked_round(share_ * static_cast<double>(whole)));
    return std::min(whole, own + (bands_ == 2 ? ceil_div(halo_, 2) : halo_));
  }

  /// Moves to the step's input, and returns the part of its memory that one band needs.
  double step_back(std::int64_t inputs, std::int64_t outputs, std::int64_t stride, std::int64_t span) {
    if (bands_ == 1 || inputs == 0) return 1;
    const std::int64_t overlap = std::max<std::int64_t>(0, span - stride);
    halo_ = std::min(inputs, (inputs < outputs ? ceil_div(halo_ * inputs, outputs) : halo_ * stride) + overlap);
    return static_cast<double>(ceil_div(extent(inputs), cores_) + overlap) /
           static_cast<double>(ceil_div(inputs, cores_) + overlap);
  }

 private:
  std::int64_t bands_;
  std::int64_t cores_;
  double share_;
  std::int64_t halo_ = 0;
};

/// What one of `down` rows of bands sends to the host. Cores hold whole rows, so that may be more than its part.
Bytes returned_by_row(const SplitJob& job, Range steps, const ChainMemory& memory, std::int64_t down) {
  const std::int64_t rows = std::max<std::int64_t>(job.layouts[steps.end() - 1].output.rows, 1);
  const std::int64_t core_rows = ceil_div(rows, job.hardware.grid.rows);
  return checked_mul(ceil_div(memory.returned, core_rows), ceil_div(core_rows, down));
}

/// Tries one cut, and returns whether every step then needs at most `limit`. It gives up at the first that does not.
bool try_bands(const SplitJob& job, const Stage& stage, const ChainMemory& memory, Bytes limit,
               std::span<const Bytes> own, MemoryPlan& plan) {
  const std::int64_t across = stage.bands_across;
  const std::int64_t down = stage.bands / across;
  const Bytes returned = returned_by_row(job, stage.steps, memory, down);
  const Bytes finished = memory.kept - memory.kept / stage.bands + returned - returned / across;
  const std::int64_t height = std::max<std::int64_t>(job.program.steps[stage.steps.end() - 1].nest.rows, 1);
  const bool uneven = stage.band_rows > ceil_div(height, down);
  BandedSide rows(down, job.hardware.grid.rows,
                  uneven ? static_cast<double>(stage.band_rows) / static_cast<double>(height) : 0);
  BandedSide columns(across, job.hardware.grid.columns);
  for (StepId id = stage.steps.end() - 1; id >= stage.steps.first; --id) {
    const Step& step = job.program.steps[id];
    StepLayout& layout = job.layouts[id];
    const Nest window = has_window(step, layout) ? step.nest : Nest{};
    layout.band_rows = rows.extent(step.nest.rows);
    layout.band_columns = columns.extent(step.nest.columns);
    if (step.nest.columns == 1 && layout.output.columns > 1) {
      // A matrix product's loop over rows runs along the tensor's columns.
      layout.band_rows = ceil_div(step.nest.rows, stage.bands);
    }
    const double part = rows.step_back(layout.input.rows, layout.output.rows, window.row_stride,
                                       window_span(window.kernel_rows, window.row_dilation)) *
                        columns.step_back(layout.input.columns, layout.output.columns, window.column_stride,
                                          window_span(window.kernel_columns, window.column_dilation));
    Bytes& slices = plan.steps[id].slices;
    slices = std::max(finished, memory.sources - memory.sources / stage.bands) +
             checked_round(part * static_cast<double>(own[id]));
    if (memory.waiting + slices > limit) return false;
    slices = std::max<Bytes>(slices, 1);
  }
  // The bands' results are then copied into one tensor, unless each is a strip that can leave as it is.
  if (across == 1 && memory.kept == 0) return true;
  Bytes& last = plan.steps[stage.steps.end() - 1].slices;
  last = std::max(last, 2 * (memory.kept + returned) - memory.waiting);
  return true;
}

}  // namespace

Stage cut_into_bands(const SplitJob& job, Range steps, const ChainMemory& memory, Bytes capacity,
                     std::span<const Bytes> own, MemoryPlan& plan) {
  const Volume& output = job.layouts[steps.end() - 1].output;
  const Grid& grid = job.hardware.grid;
  // A band gives every core at least one pixel.
  const std::int64_t most_down = std::max<std::int64_t>(1, output.rows / grid.rows);
  const std::int64_t most_across = std::max<std::int64_t>(1, output.columns / grid.columns);
  std::int64_t down = 1;
  std::int64_t across = 1;
  // A lone step whose result goes to the host may get by with two strips.
  Stage stage{steps, 2, ceil_div(job.program.steps[steps.first].nest.rows, 2), 1};
  if (steps.count == 1 && memory.kept == 0 && most_down > 1 && try_bands(job, stage, memory, capacity, own, plan))
    return stage;
  stage.band_rows = 0;
  // A row of bands is put together on chip before it leaves.
  while (down < most_down && 2 * returned_by_row(job, steps, memory, down) >= capacity)
    down = std::min(down + 1 + down / 8, most_down);
  do {
    // Bands stay near square, where halos cost least.
    const bool wide = checked_mul(output.columns, down) >= checked_mul(output.rows, across) * (across == 1 ? 0 : 2);
    const bool cut_columns = across < most_across && (down == most_down || (wide && (across == 1 || down > 1)));
    std::int64_t& count = cut_columns ? across : down;
    count = std::min(count + 1 + count / 8, cut_columns ? most_across : most_down);
    stage.bands = checked_mul(down, across);
    stage.bands_across = across;
  } while (!try_bands(job, stage, memory, down < most_down || across < most_across ? capacity : kNoLimit, own, plan));
  stage.band_rows = ceil_div(job.program.steps[steps.end() - 1].nest.rows, down);
  return stage;
}

Stage cut_as_pinned(const SplitJob& job, const PinnedStage& pinned, const ChainMemory& memory,
                    std::span<const Bytes> own, MemoryPlan& plan) {
  const StageMapping& mapping = *pinned.mapping;
  const Nest& last = job.program.steps[pinned.steps.end() - 1].nest;
  Stage stage{.steps = pinned.steps};
  stage.band_rows =
      mapping.band_rows > 0 ? mapping.band_rows : ceil_div(last.rows, std::max<std::int64_t>(mapping.bands, 1));
  stage.bands_across = mapping.band_columns > 0 ? ceil_div(last.columns, mapping.band_columns) : 1;
  stage.bands =
      checked_mul(mapping.bands > 0 ? mapping.bands : ceil_div(last.rows, stage.band_rows), stage.bands_across);
  try_bands(job, stage, memory, kNoLimit, own, plan);
  return stage;
}

}  // namespace ledge
