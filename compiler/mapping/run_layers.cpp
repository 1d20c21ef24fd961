#include <bit>
#include <cmath>
#include <random>

#include "compiler/mapping/feature_map.hpp"
#include "compiler/mapping/stage_run.hpp"
#include "program/stages/stage_bands.hpp"

namespace ledge {
namespace {

/// From 1 to 7, so that no input that goes missing goes unnoticed.
float requantise(float value) { return static_cast<float>(static_cast<std::uint32_t>(std::abs(value)) % 7 + 1); }

Pixels all_outputs(const Nest& nest) { return {{0, nest.batch}, {0, nest.rows}, {0, nest.columns}}; }

/// Copies some channels of the pixels that lie in `part` and in `from`.
void copy_part(const FeatureMap& from, const Pixels& part, Interval channels, FeatureMap& to) {
  for_each_pixel(part, [&](std::int64_t image, std::int64_t row, std::int64_t column) {
    if (!from.pixels.has(image, row, column)) return;
    std::copy_n(&from.values[from.index(image, row, column) + channels.first], channels.size(),
                &to.values[to.index(image, row, column) + channels.first]);
  });
}

class LayersRun {
 public:
  explicit LayersRun(const StageRun& run)
      : run_(run), members_(run.shape.members), weights_(members_.size()), sources_(members_.size()) {
    std::minstd_rand random;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const Nest& nest = members_[i].nest;
      weights_[i].assign(nest.weights(), 1);
      if (members_[i].multiplies) {
        for (float& weight : weights_[i]) weight = std::array{-3.F, -2.F, -1.F, 1.F, 2.F, 3.F}[random() % 6];
      }
      if (members_[i].producers != 0) continue;
      sources_[i] = FeatureMap(all_inputs(nest), nest.groups * nest.channels);
      for (float& value : sources_[i].values) value = static_cast<float>(random() % 7 + 1);
    }
  }

  Agreement run() {
    std::vector<FeatureMap> reference(members_.size());
    std::vector<FeatureMap> results(members_.size());
    FeatureMap joined;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const Nest& nest = members_[i].nest;
      reference[i] = convolve(nest, input_of(i, all_inputs(nest), reference, joined), weights_[i]);
      if (members_[i].escapes) results[i] = FeatureMap(all_outputs(nest), reference[i].depth);
    }
    run_bands(results);
    Agreement agreement;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      agreement.outputs += std::ssize(results[i].values);
      for (std::size_t at = 0; at < results[i].values.size(); ++at)
        agreement.equal += results[i].values[at] == reference[i].values[at] ? 1 : 0;
    }
    return agreement;
  }

 private:
  static Pixels all_inputs(const Nest& nest) {
    return {{0, nest.batch}, {0, nest.input_rows}, {0, nest.input_columns}};
  }

  void run_bands(std::vector<FeatureMap>& results) const {
    std::vector<AxisWalk> walks;
    for (const BandAxis axis : kBandAxes) walks.emplace_back(run_.shape, run_.cut, axis);
    ByBandAxis<std::span<const BandPart>> parts;
    ByBandAxis<std::int64_t> before{-1, -1, -1, -1, -1};
    std::vector<FeatureMap> buffers(members_.size());
    for (std::int64_t band = 0; band < run_.cut.bands(); ++band) {
      const ByBandAxis<std::int64_t> at = run_.cut.position(band);
      for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) {
        if (at[axis] != before[axis]) parts[axis] = walks[axis].at(at[axis]);
      }
      before = at;
      if (at[slot(BandAxis::rows)] >= run_.row_trips) continue;
      const bool goes_on = run_.cut.keeps_halos && at[slot(BandAxis::rows)] > 0;
      for (std::size_t i = 0; i < members_.size(); ++i) run_member(i, parts, goes_on, buffers, results[i]);
    }
  }

  void run_member(std::size_t i, const ByBandAxis<std::span<const BandPart>>& parts, bool goes_on,
                  std::vector<FeatureMap>& buffers, FeatureMap& result) const {
    const Nest& nest = members_[i].nest;
    const auto along = [&](BandAxis axis) { return parts[slot(axis)][i]; };
    const Pixels made{along(BandAxis::batch).made, along(BandAxis::rows).made, along(BandAxis::columns).made};
    if (made.count() == 0 && goes_on) return;
    FeatureMap buffer({made.images, along(BandAxis::rows).held, made.columns}, nest.groups * nest.filters);
    if (goes_on) {
      const Pixels halo{made.images, {buffer.pixels.rows.first, made.rows.first}, made.columns};
      copy_part(buffers[i], halo, {0, buffer.depth}, buffer);
    }
    buffers[i] = std::move(buffer);
    const std::int64_t per_group = nest.groups / members_[i][BandAxis::groups].extent();
    const Interval groups{along(BandAxis::groups).made.first * per_group, along(BandAxis::groups).made.end * per_group};
    if (made.count() == 0 || groups.size() == 0) return;

    FeatureMap joined;
    const Pixels read{made.images, row_window(nest).span(made.rows), column_window(nest).span(made.columns)};
    const StageRun::Layer& layer = run_.layers[i];
    convolve_in_tiles(nest, layer.tiling, *layer.pins, groups, made, input_of(i, read, buffers, joined), weights_[i],
                      buffers[i]);
    if (members_[i].escapes)
      copy_part(buffers[i], made, {groups.first * nest.filters, groups.end * nest.filters}, result);
  }

  /// The seeded input, or in `joined` what the earlier members hold of these pixels: side by side for a concatenation,
  /// and otherwise added up.
  const FeatureMap& input_of(std::size_t i, const Pixels& pixels, std::span<const FeatureMap> outputs,
                             FeatureMap& joined) const {
    if (members_[i].producers == 0) return sources_[i];
    const Nest& nest = members_[i].nest;
    const std::vector<std::int64_t>& starts = run_.layers[i].starts;
    joined = FeatureMap(pixels, nest.groups * nest.channels);
    for (MemberSet left = members_[i].producers; left != 0; left &= left - 1) {
      const auto producer = static_cast<std::size_t>(std::countr_zero(left));
      const FeatureMap& made = outputs[producer];
      const MemberAxis& down = members_[producer][BandAxis::rows];
      const MemberAxis& across = members_[producer][BandAxis::columns];
      const std::int64_t start = starts.empty() ? 0 : starts[producer];
      const std::int64_t depth = made.depth / (down.phases * across.phases);
      for_each_pixel(pixels, [&](std::int64_t image, std::int64_t row, std::int64_t column) {
        // A transposed convolution's loops make all phases of a position as its channels.
        const auto [y, phase_down] = std::div(row + down.first_phase, down.phases);
        const auto [x, phase_across] = std::div(column + across.first_phase, across.phases);
        if (!made.pixels.has(image, y, x)) return;
        const float* const from =
            &made.values[made.index(image, y, x) + (phase_down * across.phases + phase_across) * depth];
        float* const to = &joined.values[joined.index(image, row, column) + start];
        for (std::int64_t c = 0; c < std::min(depth, joined.depth - start); ++c) to[c] = requantise(to[c] + from[c]);
      });
    }
    return joined;
  }

  const StageRun& run_;
  const std::vector<Member>& members_;
  std::vector<std::vector<float>> weights_;
  std::vector<FeatureMap> sources_;  ///< Empty for one that reads an earlier member.
};

}  // namespace

Agreement run_layers(const StageRun& run) { return LayersRun(run).run(); }

}  // namespace ledge
