#include "compiler/search/weight_cache.hpp"

#include <algorithm>
#include <numeric>

#include "program/cost/price.hpp"

namespace ledge {
namespace {

/// One layer's weights.
struct Weights {
  StepId step = 0;
  Bytes bytes = 0;  ///< On each core.
  Score saving;     ///< For each of those bytes, if they stay.
};

/// Those that save the most first, judged by a plan in which none stay.
std::vector<Weights> ranked_weights(const Job& job, const Program& plan, const Memory& memory) {
  const Hardware& hardware = job.hardware;
  const CostModel costs(plan, hardware);
  std::vector<Weights> all;
  for (StepId id = 0; id < std::ssize(plan.steps); ++id) {
    const Step& step = plan.steps[id];
    if (step.bands.count == 0 || step.parameter_bytes == 0) continue;
    double weight_bytes = 0;
    double all_bytes = 0;
    for (const Band& band : plan.bands_of(step)) {
      for (const Transfer& transfer : plan.transfers_of(band)) {
        if (transfer.crosses_link()) all_bytes += real(transfer.bytes);
        if (transfer.operand == Operand::weights) weight_bytes += real(transfer.bytes);
      }
    }
    Consumption unused;
    const double stall = real(costs.price(step, unused).link_stall.cycles) * weight_bytes / std::max(all_bytes, 1.0);
    const Bytes bytes =
        round_up(ceil_div(step.stored_bytes, memory.shared ? 1 : hardware.grid.cores()), memory.alignment_bytes);
    const bool for_time =
        job.options.objective == Objective::latency || job.options.objective == Objective::energy_delay;
    all.push_back(
        {id, bytes,
         (for_time ? Score{stall, weight_bytes} : Score{weight_bytes, stall}) * (step.repeats / real(bytes))});
  }
  std::ranges::stable_sort(all, std::greater{}, &Weights::saving);
  return all;
}

/// How much of the memory to leave to activations and tiles: nothing more than the weights do, a little more than the
/// activations take when they have it to themselves, and fixed shares.
std::vector<Bytes> rooms_to_try(const Program& plan, MemoryId memory, Bytes size) {
  std::vector<Bytes> change(plan.steps.size() + 1);
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.memory != memory || buffer.contents != Contents::activation) continue;
    change[buffer.first] += buffer.bytes;
    change[buffer.last + 1] -= buffer.bytes;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  const Bytes kept = std::ranges::max(change);
  std::vector<Bytes> rooms{0};
  for (const std::int64_t part : {256, 64, 16, 4}) rooms.push_back(kept + size / part);
  for (const std::int64_t part : {32, 8, 4, 2}) rooms.push_back(size / part);
  return rooms;
}

struct Division {
  std::vector<bool> cached;  ///< By step.
  Bytes cached_bytes = 0;
  Score score;
};

Division fill(std::span<const Weights> ranked, Bytes budget, std::size_t steps) {
  Division division{std::vector<bool>(steps)};
  for (const Weights& weights : ranked) {
    if (division.cached_bytes + weights.bytes > budget) continue;
    division.cached[weights.step] = true;
    division.cached_bytes += weights.bytes;
  }
  return division;
}

class WeightCache {
 public:
  WeightCache(const Job& job, const Pins& pins, Mapper& mapper)
      : job_(job),
        pins_(pins),
        mapper_(mapper),
        memory_(job.hardware.outer_memory_for(Operand::weights)),
        index_(job.hardware.index_of(memory_)),
        size_(memory_.size_bytes - memory_.size_bytes % memory_.alignment_bytes),
        rest_(job.hardware) {}

  std::optional<Score> run(IfNothingFits otherwise, Program& program) {
    Program trial = program;
    const std::optional<Score> uncached = plan_tiles(job_, pins_, mapper_, otherwise, trial);
    if (!uncached && otherwise == IfNothingFits::give_up) return std::nullopt;
    const std::vector<Weights> ranked = ranked_weights(job_, trial, memory_);
    std::vector<Division> tried{{std::vector<bool>(program.steps.size()), 0, uncached.value_or(Score{})}};
    std::vector<Division> fitting = tried;
    // A mapping that does not fit is reported as it stands.
    for (const Bytes room : uncached ? rooms_to_try(trial, index_, size_) : std::vector<Bytes>()) {
      Division division = fill(ranked, size_ - room, program.steps.size());
      if (std::ranges::count(tried, division.cached, &Division::cached) > 0) continue;
      tried.push_back(division);
      trial = program;
      const std::optional<Score> score = plan(division, IfNothingFits::give_up, trial);
      if (score) fitting.push_back({division.cached, division.cached_bytes, *score});
    }
    const double limit =
        std::ranges::min(fitting, {}, &Division::score).score.objective * (1 + tolerance_of(job_.options.objective));
    const Division best = std::ranges::min(fitting, {}, [limit](const Division& d) {
      return std::tuple{d.score.objective > limit, d.score.tie_break, d.score.objective};
    });
    const std::optional<Score> score = plan(best, IfNothingFits::refuse, program);
    record(ranked, best, program);
    return score;
  }

 private:
  std::optional<Score> plan(const Division& division, IfNothingFits otherwise, Program& program) {
    for (std::size_t id = 0; id < program.steps.size(); ++id) program.steps[id].cached = division.cached[id];
    rest_.memories[index_].size_bytes = division.cached_bytes == 0 ? memory_.size_bytes : size_ - division.cached_bytes;
    if (rest_.memories[index_].size_bytes == 0) return std::nullopt;
    return plan_tiles({job_.sized, rest_, job_.options}, pins_, mapper_, otherwise, program);
  }

  void record(std::span<const Weights> ranked, const Division& division, Program& program) const {
    Bytes address = size_ - division.cached_bytes;
    for (const Weights& weights : ranked) {
      const StepId id = weights.step;
      const Step& step = program.steps[id];
      const std::uint8_t bits = step.weight_bits;
      program.decisions.push_back({step.layer, Rule::cache_capacity, step.cached ? Choice::cached : Choice::streamed,
                                   false, kNoTensor, weights.bytes, size_ - address});
      // Streaming is booked as a move out of the cache, so that a layer's size and its eviction are separate causes.
      program.ledger.book(step.layer, Rule::weights, Account::cached_parameters, step.parameter_bytes);
      if (step.cached) {
        const auto last = static_cast<StepId>(program.steps.size() - 1);
        program.buffers.push_back(
            {Contents::parameters, Operand::weights, index_, bits, id, 0, last, weights.bytes, address});
        program.transfers.push_back({.step = id,
                                     .timing = Timing::first_inference,
                                     .operand = Operand::weights,
                                     .rule = Rule::weights,
                                     .destination = index_,
                                     .bits = bits,
                                     .bytes = step.stored_bytes / step.repeats});
        address += weights.bytes;
        continue;
      }
      program.ledger.book(step.layer, Rule::cache_capacity, Account::cached_parameters, -step.parameter_bytes);
      program.ledger.book(step.layer, Rule::cache_capacity, Account::streamed_parameters, step.parameter_bytes);
    }
    for (Transfer& transfer : program.transfers) {
      const bool evicted = transfer.timing == Timing::tile && program.steps[transfer.step].parameter_bytes > 0;
      if (evicted && transfer.operand == Operand::weights) transfer.rule = Rule::cache_capacity;
    }
  }

  const Job& job_;
  const Pins& pins_;
  Mapper& mapper_;
  const Memory& memory_;
  const MemoryId index_;
  const Bytes size_;  ///< Of the memory, aligned.
  Hardware rest_;     ///< The hardware, less what the cached weights take.
};

}  // namespace

std::optional<Score> plan_with_cached_weights(const Job& job, const Pins& pins, Mapper& mapper, IfNothingFits otherwise,
                                              Program& program) {
  return WeightCache(job, pins, mapper).run(otherwise, program);
}

}  // namespace ledge
