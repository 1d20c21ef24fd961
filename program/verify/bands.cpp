// What the bands of a stage on an array hand to each other: rows of activations, and held weights.
#include <algorithm>

#include "program/verify/checks.hpp"

namespace ledge::verifier {
namespace {

/// The elements of its input that a band's windows span.
double elements_read(const Nest& n) {
  const auto span = [](std::int64_t outputs, std::int64_t stride, std::int64_t taps, std::int64_t dilation,
                       std::int64_t pad, std::int64_t inputs) {
    const std::int64_t reach = (outputs - 1) * stride + (taps - 1) * dilation + 1 - pad;
    return static_cast<double>(std::clamp<std::int64_t>(reach, 0, inputs));
  };
  return static_cast<double>(checked_mul(n.batch, n.groups, n.channels)) *
         span(n.rows, n.row_stride, n.kernel_rows, n.row_dilation, n.pad_top, n.input_rows) *
         span(n.columns, n.column_stride, n.kernel_columns, n.column_dilation, n.pad_left, n.input_columns);
}

class StageCheck {
 public:
  StageCheck(const Program& program, const Hardware& hardware, const Stage& stage,
             std::span<const std::vector<const Buffer*>> opening, std::vector<Violation>& found)
      : program_(program), hardware_(hardware), stage_(stage), cut_(program.cut_of(stage)), found_(found) {
    for (const auto& buffers : opening.subspan(stage.steps.first, stage.steps.count))
      buffers_.insert(buffers_.end(), buffers.begin(), buffers.end());
  }

  void run() {
    for (StepId id = stage_.steps.first; id < stage_.steps.end(); ++id) {
      const Step& step = program_.steps[id];
      check_boxes(step);
      if (step.bands.count == 0 || step.rides) continue;
      check_activations_move(step);
      if (step.multiplies() && !step.cached) check_weights(id);
      const bool has_window = step.multiplies() || (is_pool(step.op) && step.nest.rows * step.nest.columns > 1);
      if (has_window && step.inputs.count > 0) check_rows(step, program_.inputs_of(step)[0]);
    }
  }

 private:
  void report(Fault fault, const Step& step, Tenant tenant, double needed, double available) {
    const auto loop = fault == Fault::uncovered ? std::optional(Loop::rows) : std::nullopt;
    found_.push_back({fault, step.layer, loop, {}, tenant, {}, checked_round(needed), checked_round(available)});
  }

  bool is_sound(const Band& band) const {
    if (band.box < 0 || band.box >= std::ssize(program_.boxes)) return false;
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) {
      const Interval trips = program_.boxes[band.box][axis];
      if (trips.first < 0 || trips.size() <= 0 || trips.end > cut_.trips[axis]) return false;
      count *= trips.size();
    }
    return count == band.count;
  }

  /// Each band of the stage lies in at most one of a step's boxes.
  void check_boxes(const Step& step) {
    const std::span<const Band> bands = program_.bands_of(step);
    bool sound = cut_.bands() == stage_.bands;
    for (std::size_t i = 0; i < bands.size() && sound; ++i) {
      const auto meets = [&](const Band& other) {
        return std::ranges::equal(program_.boxes[bands[i].box], program_.boxes[other.box],
                                  [](Interval a, Interval b) { return a.first < b.end && b.first < a.end; });
      };
      sound = is_sound(bands[i]) && std::ranges::none_of(bands.first(i), meets);
    }
    if (!sound) found_.push_back({.fault = Fault::bad_tiling, .layer = step.layer});
  }

  const Buffer* buffer_of(Contents contents, std::int32_t owner) const {
    const auto found =
        std::ranges::find_if(buffers_, [&](const Buffer* b) { return b->contents == contents && b->owner == owner; });
    return found == buffers_.end() ? nullptr : *found;
  }

  bool lasts(const Buffer& buffer) const {
    return buffer.first == stage_.steps.first && buffer.last + 1 >= stage_.steps.end();
  }

  /// Over all cores.
  double elements_in(const Buffer& buffer) const {
    const std::int64_t copies = hardware_.memories[buffer.memory].shared ? 1 : hardware_.grid.cores();
    return static_cast<double>(checked_mul(buffer.bytes, copies, 8)) / buffer.bits;
  }

  /// What one band loads or stores of an activation, each does. Only the last keys of a running softmax finish a
  /// result.
  void check_activations_move(const Step& step) {
    const auto moves = [&](const Band& band, Operand operand, Cargo cargo) {
      return std::ranges::any_of(program_.transfers_of(band), [&](const Transfer& transfer) {
        return transfer.operand == operand && transfer.cargo == cargo && transfer.crosses_link();
      });
    };
    const std::span<const Band> bands = program_.bands_of(step);
    for (const auto& kind : {std::pair{Operand::inputs, Cargo::operand},
                             {Operand::outputs, Cargo::side_inputs},
                             {Operand::outputs, Cargo::operand}}) {
      if (kind.first == Operand::outputs && cut_.cuts(BandAxis::keys)) continue;
      const auto moving =
          std::ranges::count_if(bands, [&](const Band& band) { return moves(band, kind.first, kind.second); });
      if (moving == 0 || moving == std::ssize(bands)) continue;
      report(Fault::missing_transfer, step, {kNoTensor, kind.first}, static_cast<double>(bands.size()),
             static_cast<double>(moving));
    }
  }

  /// Each band loads the weights that it reads, unless a buffer holds them throughout.
  void check_weights(StepId id) {
    const Step& step = program_.steps[id];
    const Buffer* const held = buffer_of(Contents::parameters, id);
    const double room = held != nullptr && lasts(*held) ? elements_in(*held) : 0;
    const std::span<const ActivationId> inputs = program_.inputs_of(step);
    const bool off_chip = step.parameter_bytes > 0 ||
                          (inputs.size() > 1 && program_.activations[inputs[1]].residence != Residence::on_chip);
    for (const Band& band : program_.bands_of(step)) {
      const double read = static_cast<double>(band.nest.weights()) * step.weight_share;
      double loaded = 0;
      for (const Transfer& transfer : program_.transfers_of(band))
        loaded += transfer.operand == Operand::weights ? static_cast<double>(transfer.elements) : 0;
      const double needed = read * static_cast<double>(band.count);
      if (!off_chip || read <= room * (1 + 1e-9) || loaded + 1 >= needed) continue;
      return report(Fault::missing_transfer, step, {kNoTensor, Operand::weights}, needed, loaded);
    }
  }

  /// A band's buffer holds all that its reader's windows span, and the rows that bands share are made again for each,
  /// or wait there.
  void check_rows(const Step& step, ActivationId input) {
    const Activation& read = program_.activations[input];
    const Buffer* const buffer = buffer_of(Contents::activation, input);
    if (buffer == nullptr || read.residence == Residence::on_chip || program_.tiling_of(step).halo != Tiling{}.halo)
      return;
    double most = 0;
    double all = 0;
    for (const Band& band : program_.bands_of(step)) {
      most = std::max(most, elements_read(band.nest));
      all += static_cast<double>(band.count) * elements_read(band.nest);
    }
    if (elements_in(*buffer) < most)
      report(Fault::undersized, step, {read.tensor}, most * buffer->bits / 8, static_cast<double>(buffer->bytes));
    double made = 0;
    for (const Band& band : program_.bands_of(program_.steps[read.producer]))
      made += static_cast<double>(band.count) * static_cast<double>(band.nest.outputs());
    if (made * (1 + 1e-9) < all && !(cut_.keeps_halos && lasts(*buffer))) report(Fault::uncovered, step, {}, all, made);
  }

  const Program& program_;
  const Hardware& hardware_;
  const Stage& stage_;
  const BandCut& cut_;
  std::vector<Violation>& found_;
  std::vector<const Buffer*> buffers_;  ///< That start to live in the stage.
};

}  // namespace

void check_bands(const Program& program, const Hardware& hardware, std::vector<Violation>& found) {
  if (program.cuts.empty()) return;
  const auto opening = by_step(program, program.buffers, &Buffer::first);
  for (const Stage& stage : program.stages) {
    if (stage.cut >= 0) StageCheck(program, hardware, stage, opening, found).run();
  }
}

}  // namespace ledge::verifier
