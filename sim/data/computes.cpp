#include "sim/data/computes.hpp"

#include <utility>

namespace ledge::machine {
namespace {

bool is_softmax(const TileJob& job) {
  const std::optional<Attention>& attention = job.stage.frames.shape.attention;
  return attention && attention->softmax == job.member;
}

bool weighs_values(const TileJob& job) { return job.stage.reads_exponents(job.member) && job.step.multiplies(); }

/// Whether a masked attention's row sees the key.
bool sees(const Mask& mask, std::int64_t keys, std::int64_t row, std::int64_t key) {
  if (mask.tokens == 0) return true;
  const std::int64_t age = keys - mask.tokens + row % mask.tokens - key;
  return age >= 0 && (mask.window == 0 || age < mask.window);
}

}  // namespace

void Computes::find_sources(const TileJob& job, Operand operand, CoreWork& work) {
  const std::vector<TensorView>& sources = job.operands.sources[slot(operand)];
  if (sources.empty()) return;
  const Points needed = points_of(job.frame.box_of(work.share.part, operand));
  // What lies outside the window that a mapping loads counts as padding.
  Points reached = needed;
  if (operand == Operand::inputs && job.level.tiling.halo != Tiling().halo) {
    const Tile& tile = chip_.holdings.is_shared(job, operand) ? job.command.tile : work.share.tile;
    const Offsets inside = packed_offsets(points_of(job.frame.box_of(tile, operand, &job.level.tiling)), needed);
    for (const std::size_t axis : {1, 2}) {
      for (std::size_t i = 0; i < inside[axis].size(); ++i)
        reached[axis][i] = inside[axis][i] < 0 ? kNowhere : needed[axis][i];
    }
  }
  const std::vector<std::pair<Cells, Points>> buffer = chip_.holdings.tile_buffer(job, operand, work.share);
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const TensorView& view = sources[source];
    const auto& [cells, held] = buffer[source];
    Points points = read_at(view, reached);
    const bool stays = chip_.holdings.is_resident(job, view, operand);
    Holding in_buffer{cells, stays && cells.data == nullptr ? Offsets() : packed_offsets(held, points)};
    SourceRead& read = work.reads[slot(operand)].emplace_back();
    if (stays) read.copy = std::exchange(in_buffer, chip_.holdings.resident(job.stage, view, std::move(points)));
    read.reading = chip_.reading_of(std::move(in_buffer), view, operand, read_at(view, needed));
    work.operands.factors[slot(operand)].emplace_back(needed);
  }
}

void Computes::read_half(const TileJob& job, std::size_t half, CoreWork& work) {
  for (std::size_t operand = 0; operand < work.reads.size(); ++operand) {
    for (std::size_t source = 0; source < work.reads[operand].size(); ++source)
      chip_.read(job.command.step, work.reads[operand][source].reading, work.operands.factors[operand][source].values,
                 half, 2);
  }
}

void Computes::begin(const Command& command) {
  const TileJob job(chip_.program, chip_.plan, command);
  std::vector<CoreWork>& cores = under_way_.emplace_back();
  if (is_softmax(job)) return;
  for (const CoreShare& share : chip_.holdings.shares_of(job, job.part)) {
    CoreWork& work = cores.emplace_back(CoreWork{share});
    find_sources(job, Operand::inputs, work);
    find_sources(job, Operand::weights, work);
    read_half(job, 0, work);
  }
}

void Computes::add_sums(const TileJob& job, CoreWork& work) {
  const StepId id = job.command.step;
  bool passed_on = false;
  for (std::size_t operand = 0; operand < work.reads.size(); ++operand) {
    for (std::size_t source = 0; source < work.reads[operand].size(); ++source) {
      std::vector<float>& values = work.operands.factors[operand][source].values;
      const SourceRead& read = work.reads[operand][source];
      for_each_element(read.copy.offsets, read.copy.offsets,
                       [&](std::size_t i, std::int64_t at, std::int64_t /*same*/) {
                         read.copy.cells.set(at, static_cast<std::uint32_t>(values[i]));
                         values[i] = static_cast<float>(read.copy.cells.get(at));
                       });
      // A step between an attention's softmax and its second product passes the probabilities on, and nothing else.
      if (!job.stage.reads_exponents(job.member) || job.step.multiplies()) continue;
      if (passed_on || !read.reading.expected->empty()) std::ranges::fill(values, 0);
      passed_on = passed_on || read.reading.expected->empty();
    }
  }
  const CoreShare& share = work.share;
  const Patch made =
      multiply_tile(chip_.program, chip_.plan, chip_.holdings, job, share.core, share.part, work.operands,
                    [&](const Cells& cells, std::int64_t index) { chip_.note_bad_read(id, cells, index); });
  const Holding sums = chip_.holdings.sums(job, share, share.part);
  const bool starts = job.command.starts_sums && share.core == share.adder;
  for_each_element(
      sums.offsets, chip_.flat_sums(job, share.part), [&](std::size_t i, std::int64_t at, std::int64_t flat) {
        const std::uint64_t sum =
            (starts ? 0 : chip_.read_sum(id, sums.cells, at, flat)) + static_cast<std::uint64_t>(made.values[i]);
        sums.cells.set(at, chip_.latest_sums[flat] = static_cast<std::uint32_t>(sum) & sums.cells.mask());
      });
}

void Computes::end(const Command& command) {
  const TileJob job(chip_.program, chip_.plan, command);
  std::vector<CoreWork> cores = std::move(under_way_.front());
  under_way_.pop_front();
  if (is_softmax(job) && command.ends_band) return run_softmax(job);
  for (CoreWork& work : cores) read_half(job, 1, work);
  for (CoreWork& work : cores) add_sums(job, work);
  for (const CoreWork& work : cores) {
    if (!command.ends_sums || work.share.core != work.share.adder) continue;
    job.frame.for_each_result(work.share.part,
                              [&](const Tile& piece, const Box& box) { finish(job, work.share, piece, box); });
  }
}

void Computes::finish(const TileJob& job, const CoreShare& share, const Tile& piece, const Box& box) {
  const Holding sums = chip_.holdings.sums(job, share, piece);
  const Points points = points_of(box);
  std::vector<std::uint32_t> values(count_of(points));
  for_each_element(sums.offsets, chip_.flat_sums(job, piece), [&](std::size_t i, std::int64_t at, std::int64_t flat) {
    values[i] = chip_.read_sum(job.command.step, sums.cells, at, flat);
  });
  if (weighs_values(job)) {
    add_running_sums(job, points, values);
    if (!job.frame.last_keys) return;
  }
  if (weighs_values(job) || !job.stage.reads_exponents(job.member)) {
    for (std::uint32_t& value : values) value = quantise(value, chip_.plan.value_bits);
  }
  run_riders(job, share, piece, points, values);

  const auto write = [&](const Holding& holding) {
    for_each_element(holding.offsets, holding.offsets,
                     [&](std::size_t i, std::int64_t at, std::int64_t /*same*/) { holding.cells.set(at, values[i]); });
  };
  const TensorView& result = job.operands.result;
  if (result.off_chip) write(sums);
  if (chip_.plan.buffers.activations[result.tensor] != nullptr)
    write(chip_.holdings.resident(job.stage, result, written_at(result, points)));
}

void Computes::run_riders(const TileJob& job, const CoreShare& share, const Tile& piece, const Points& points,
                          std::vector<std::uint32_t>& values) {
  const StepOperands& operands = job.operands;
  const std::vector<TensorView>& sides = operands.sources[slot(Operand::outputs)];
  std::vector<std::vector<std::uint32_t>> results;  // By step, from the product on.
  for (StepId id = operands.step + 1; id <= operands.last_rider; ++id) {
    results.push_back(values);
    std::ranges::fill(values, 0);
    for (const ActivationId input : chip_.program.inputs_of(chip_.program.steps[id])) {
      const StepId earlier = chip_.program.activations[input].producer - operands.step;
      if (earlier >= 0) std::ranges::transform(values, results[earlier], values.begin(), std::plus());
    }
    for (std::size_t source = 0; source < sides.size(); ++source) {
      if (sides[source].reader != id) continue;
      const Points own = read_at(sides[source], points);
      std::vector<float> side(values.size());
      chip_.read(
          id,
          chip_.reading_of(chip_.holdings.side(job, source, share, piece, own), sides[source], Operand::outputs, own),
          side);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += static_cast<std::uint32_t>(side[i]);
    }
    for (std::uint32_t& value : values) value = quantise(value, chip_.plan.value_bits);
  }
}

/// Adds the sums over this band's keys to those so far, and after the last keys turns them into means.
void Computes::add_running_sums(const TileJob& job, const Points& points, std::vector<std::uint32_t>& sums) {
  const std::int64_t depth = job.frame.member->nest.filters;
  Points own = points;
  Points totals = points;
  for (std::size_t i = 0; i < points[0].size(); ++i) {
    const std::int64_t group = points[0][i] / depth;
    own[0][i] += 2 * group;
    totals[0][i] = group * (depth + 2) + depth + 1;
  }
  const Holding running = chip_.holdings.running_sums(job.stage, std::move(own));
  const Offsets total_offsets = chip_.holdings.running_sums(job.stage, std::move(totals)).offsets;
  for_each_element(running.offsets, total_offsets, [&](std::size_t i, std::int64_t at, std::int64_t total) {
    sums[i] += running.cells.get(at);
    running.cells.set(at, sums[i]);
    sums[i] = sums[i] * kMeanParts / std::max(running.cells.get(total), 1U);
  });
}

/// The lanes pass over a row several times, so its tiles are not followed. A probability is 2 to the power of its
/// score's exponent less the highest so far. When that rises, the sums so far are brought into line.
void Computes::run_softmax(const TileJob& job) {
  const StageFrames& frames = job.stage.frames;
  const Mask mask = frames.shape.attention.value_or(Attention{}).mask;
  const std::int64_t all_keys = frames.shape.last().nest.channels;
  const std::int64_t depth = frames.shape.last().nest.filters;
  const std::int64_t keys = job.frame.keys.size();
  Tile band = whole_tile(job.command.band->nest);
  const std::int64_t groups = band[slot(Loop::groups)].size() / (keys + (frames.cut.cuts(BandAxis::keys) ? depth : 0));
  band[slot(Loop::groups)] = {0, groups * keys};
  const Points points = points_of(job.frame.box_of(band, Operand::outputs));
  const TensorView& scored = job.operands.sources[slot(Operand::inputs)][0];
  std::vector<float> scores(count_of(points));
  chip_.read(job.command.step,
             chip_.reading_of(chip_.holdings.resident(job.stage, scored, points), scored, Operand::inputs, points),
             scores);
  const Holding made = chip_.holdings.resident(job.stage, job.operands.result, points);

  const std::int64_t first_group = points[0].front() / all_keys;
  Points kept = points;
  kept[0] = points_of({Stripes{{first_group * (depth + 2), (first_group + groups) * (depth + 2)}}})[0];
  const Holding running = chip_.holdings.running_sums(job.stage, std::move(kept));
  const std::uint32_t exponents = job.stage.exponents;
  for (std::int64_t line = 0; line < std::ssize(points[2]) * groups; ++line) {
    const std::int64_t row = line / groups;
    const std::int64_t group = line % groups;
    const auto place = [&](std::int64_t i) {
      return running.offsets[2][row] + running.offsets[0][group * (depth + 2) + i];
    };
    const auto so_far = [&](std::int64_t i) { return job.frame.first_keys ? 0 : running.cells.get(place(i)); };
    const auto visible = [&](std::int64_t key) {
      return sees(mask, all_keys, points[2][row], job.frame.keys.first + key);
    };
    const auto exponent = [&](std::int64_t key) {
      return static_cast<std::uint32_t>(scores[line * keys + key]) % exponents;
    };
    const std::uint32_t before = so_far(depth) % exponents;
    std::uint32_t highest = before;
    for (std::int64_t key = 0; key < keys; ++key) highest = std::max(highest, visible(key) ? exponent(key) : 0);
    std::uint32_t total = so_far(depth + 1) >> (highest - before);
    for (std::int64_t key = 0; key < keys; ++key) {
      const std::uint32_t code = visible(key) ? exponents - (highest - exponent(key)) : 0;
      total += 1U << code >> 1U;
      made.cells.set(made.offsets[2][row] + made.offsets[0][group * keys + key], code);
    }
    for (std::int64_t i = 0; i < depth; ++i) running.cells.set(place(i), so_far(i) >> (highest - before));
    running.cells.set(place(depth), highest);
    running.cells.set(place(depth + 1), total);
  }
}

}  // namespace ledge::machine
