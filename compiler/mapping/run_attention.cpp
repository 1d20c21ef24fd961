#include <Eigen/Core>
#include <cmath>
#include <random>

#include "compiler/mapping/feature_map.hpp"
#include "compiler/mapping/stage_run.hpp"
#include "program/stages/stage_bands.hpp"

namespace ledge {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Sums in another order differ by less. One key of thousands that goes missing changes most outputs by more.
constexpr double kTolerance = 5e-5;

/// The elementwise steps around the softmax run as this scale, once each.
constexpr float kScale = 0.75F;

/// One group's operands, and its results as the bands make them.
struct Head {
  Matrix queries;
  Matrix keys;
  Matrix values;
  Matrix results;
};

/// What a running softmax keeps of the keys so far, for the rows of one band and group.
struct Running {
  Matrix sums;
  Eigen::VectorXf highest;
  Eigen::VectorXf total;
};

class AttentionRun {
 public:
  explicit AttentionRun(const StageRun& run)
      : run_(run),
        shape_(run.shape),
        attention_(shape_.attention.value_or(Attention{})),
        scores_(shape_.members.front().nest),
        tokens_(shape_.last()[BandAxis::rows].extent()),
        scale_before_(std::pow(kScale, static_cast<float>(attention_.softmax - 1))),
        scale_after_(std::pow(kScale, static_cast<float>(shape_.members.size() - attention_.softmax - 2))) {
    std::minstd_rand random;
    const auto seeded = [&](std::int64_t rows, std::int64_t columns, float size) {
      Matrix matrix(rows, columns);
      for (float& value : matrix.reshaped()) value = size * (static_cast<float>(random() % 2001) / 1000 - 1);
      return matrix;
    };
    const std::int64_t depth = shape_.last().nest.filters;
    for (std::int64_t group = 0; group < scores_.groups; ++group) {
      heads_.push_back({seeded(scores_.rows, scores_.channels, 3 / std::sqrt(static_cast<float>(scores_.channels))),
                        seeded(scores_.filters, scores_.channels, 1), seeded(scores_.filters, depth, 4),
                        Matrix::Zero(scores_.rows, depth)});
    }
  }

  Agreement run() {
    std::vector<Running> running;
    for (std::int64_t band = 0; band < run_.cut.bands(); ++band) run_band(run_.cut.position(band), running);
    Agreement agreement;
    for (const Head& head : heads_) {
      agreement.outputs += head.results.size();
      agreement.equal += ((reference(head) - head.results.cast<double>()).array().abs() <= kTolerance).count();
    }
    return agreement;
  }

 private:
  bool sees(std::int64_t row, std::int64_t key) const {
    if (attention_.mask.tokens == 0) return true;
    const std::int64_t age = scores_.filters - tokens_ + row % tokens_ - key;
    return age >= 0 && (attention_.mask.window == 0 || age < attention_.mask.window);
  }

  Eigen::MatrixXd reference(const Head& head) const {
    Eigen::MatrixXd weights = (head.queries.cast<double>() * head.keys.cast<double>().transpose() * scale_before_);
    for (std::int64_t key = 0; key < weights.cols(); ++key) {
      for (std::int64_t row = 0; row < weights.rows(); ++row)
        weights(row, key) = sees(row, key) ? std::exp(weights(row, key)) : 0;
    }
    const Eigen::VectorXd totals = weights.rowwise().sum();
    return totals.cwiseInverse().asDiagonal() * (weights * head.values.cast<double>()) * scale_after_;
  }

  Interval part(BandAxis axis, const ByBandAxis<std::int64_t>& at, Interval all) const {
    if (!run_.cut.cuts(axis)) return all;
    const std::int64_t first = all.first + at[slot(axis)] * run_.cut.size[slot(axis)];
    return {std::min(first, all.end), std::min(first + run_.cut.size[slot(axis)], all.end)};
  }

  /// One product for each group of a band, in the member's tiles.
  std::vector<Matrix> multiply(std::size_t member, std::span<const Matrix> left, std::span<const Matrix> right) const {
    const std::int64_t rows = left[0].rows();
    const Nest nest{.groups = std::ssize(left),
                    .rows = rows,
                    .filters = right[0].cols(),
                    .channels = left[0].cols(),
                    .input_rows = rows};
    const Pixels pixels{{0, 1}, {0, rows}, {0, 1}};
    FeatureMap input(pixels, nest.groups * nest.channels);
    FeatureMap output(pixels, nest.groups * nest.filters);
    std::vector<float> weights;
    for (std::int64_t group = 0; group < nest.groups; ++group) {
      Eigen::Map<Matrix>(input.values.data(), rows, input.depth).middleCols(group * nest.channels, nest.channels) =
          left[group];
      weights.insert(weights.end(), right[group].data(), right[group].data() + right[group].size());
    }
    const StageRun::Layer& layer = run_.layers[member];
    convolve_in_tiles(nest, layer.tiling, *layer.pins, {0, nest.groups}, pixels, input, weights, output);
    std::vector<Matrix> products;
    for (std::int64_t group = 0; group < nest.groups; ++group) {
      products.emplace_back(
          Eigen::Map<Matrix>(output.values.data(), rows, output.depth).middleCols(group * nest.filters, nest.filters));
    }
    return products;
  }

  /// Turns scores into weights that are relative to the highest score so far, and brings the sums so far into line.
  void soften(std::span<const std::int64_t> rows, Interval keys, Matrix& scores, Running& running) const {
    for (std::int64_t i = 0; i < scores.rows(); ++i) {
      for (std::int64_t key = 0; key < keys.size(); ++key)
        scores(i, key) = sees(rows[i], keys.first + key) ? scores(i, key) * scale_before_ : -HUGE_VALF;
      const float highest = std::max(running.highest[i], scores.row(i).maxCoeff());
      const float rescale = std::exp(running.highest[i] - highest);
      scores.row(i) = scores.row(i).unaryExpr([highest](float score) { return std::exp(score - highest); });
      running.highest[i] = highest;
      running.total[i] = running.total[i] * rescale + scores.row(i).sum();
      running.sums.row(i) *= rescale;
    }
    scores *= scale_after_;
  }

  void run_band(const ByBandAxis<std::int64_t>& at, std::vector<Running>& running) {
    const auto whole = [&](BandAxis axis) { return part(axis, at, {0, shape_.last()[axis].extent()}); };
    const Interval groups = whole(BandAxis::groups);
    const Interval batch = whole(BandAxis::batch);
    const Interval tokens = whole(BandAxis::rows);
    const Interval all_keys = keys_for(shape_, tokens);
    const Interval keys = part(BandAxis::keys, at, all_keys);
    if (keys.size() == 0 || at[slot(BandAxis::rows)] >= run_.row_trips) return;
    std::vector<std::int64_t> rows;
    for (std::int64_t head = batch.first; head < batch.end; ++head) {
      for (std::int64_t token = tokens.first; token < tokens.end; ++token) rows.push_back(head * tokens_ + token);
    }
    const std::span<Head> heads = std::span(heads_).subspan(groups.first, groups.size());
    if (keys.first == all_keys.first) {
      const auto count = std::ssize(rows);
      running.assign(heads.size(), {Matrix::Zero(count, heads[0].values.cols()),
                                    Eigen::VectorXf::Constant(count, std::numeric_limits<float>::lowest()),
                                    Eigen::VectorXf::Zero(count)});
    }
    std::vector<Matrix> left;
    std::vector<Matrix> right;
    for (const Head& head : heads) {
      left.emplace_back(head.queries(rows, Eigen::all));
      right.emplace_back(head.keys.middleRows(keys.first, keys.size()).transpose());
    }
    left = multiply(0, left, right);
    for (std::size_t i = 0; i < heads.size(); ++i) {
      soften(rows, keys, left[i], running[i]);
      right[i] = heads[i].values.middleRows(keys.first, keys.size());
    }
    left = multiply(shape_.members.size() - 1, left, right);
    for (std::size_t i = 0; i < heads.size(); ++i) {
      running[i].sums += left[i];
      if (keys.end == all_keys.end)
        heads[i].results(rows, Eigen::all) = running[i].total.cwiseInverse().asDiagonal() * running[i].sums;
    }
  }

  const StageRun& run_;
  const StageShape& shape_;
  const Attention attention_;
  const Nest& scores_;
  const std::int64_t tokens_;
  const float scale_before_;
  const float scale_after_;
  std::vector<Head> heads_;
};

}  // namespace

Agreement run_attention(const StageRun& run) { return AttentionRun(run).run(); }

}  // namespace ledge
