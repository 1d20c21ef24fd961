#include "sim/data/data_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/data/computes.hpp"
#include "sim/data/transfers.hpp"
#include "sim/machine/run_alone.hpp"
#include "support/error.hpp"

namespace ledge::machine {
namespace {

constexpr std::string_view kNoAddresses =
    "only a program that the search has mapped has addresses on chip; choose an array such as systolic-32x32, or add "
    "--set mapping=search";

Agreement agreement_of(const Cells& cells, const Values& values, StepId step, Cycles now) {
  Agreement agreement;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (cells.get(i) == values[i]) {
      ++agreement.equal;
    } else if (!agreement.first_wrong) {
      agreement.first_wrong = {step, now, cells.memory, cells.address_of(i)};
    }
  }
  return agreement;
}

Cells cells_in(std::span<std::byte> image, const Area& area, std::int64_t bits) {
  Cells cells = Cells::over(image.subspan(area.address, area.bytes), bits);
  cells.address = area.address;
  return cells;
}

void write_values(const Values& values, std::int64_t count, const Cells& cells) {
  for (std::int64_t i = 0; i < count; ++i) cells.set(i, values[i]);
}

}  // namespace

class DataRun::Path final : public DataPath {
 public:
  Path(const Program& program, const Hardware& hardware, StreamOptions options, const std::vector<bool>& spare)
      : chip(program, hardware, std::move(options), spare),
        kept_(program.activations.size()),
        ends_(program.steps.size()),
        torn_(program.steps.size()) {}

  void begin(const Command& command, Cycles now, std::span<std::byte> elements) override {
    chip.now = now;
    if (command.kind == CommandKind::call) enter(nullptr);
    if (command.kind == CommandKind::load) transfers_.load(command, {});
    if (command.kind == CommandKind::store) transfers_.store(command, elements);
    if (command.kind != CommandKind::compute) return;
    enter(chip.plan.steps[command.step].stage);
    computes_.begin(command);
  }

  void end(const Command& command, Cycles now, std::span<const std::byte> elements) override {
    chip.now = ends_[command.step] = now;
    if (command.kind == CommandKind::load) transfers_.load(command, elements);
    if (command.kind == CommandKind::compute) computes_.end(command);
    if (command.kind != CommandKind::store) return;
    // A store takes its elements as it begins, but the DMA would still be reading them until now.
    const std::int64_t before = chip.bad_read_count;
    transfers_.store(command, {});
    torn_[chip.plan.steps[command.step].stage->frames.steps.first] += chip.bad_read_count - before;
  }

  std::vector<Violation> compare(std::span<const std::byte> off_chip) {
    enter(nullptr);
    std::vector<std::byte> image(off_chip.begin(), off_chip.end());
    image.resize(chip.layout.bytes());
    std::vector<bool> wrong(kept_.size());
    std::vector<Violation> faults;
    for (const std::unique_ptr<DataStage>& stage : chip.plan.stages) {
      Violation fault{.fault = Fault::wrong_result};
      std::optional<Mismatch> place = std::exchange(chip.bad_reads[stage->frames.steps.first], std::nullopt);
      bool excused = false;
      for (const StepOperands& operands : stage->frames.operands) {
        for_each_source(operands, [&](const TensorView& source) {
          excused = excused || (wrong[source.tensor] && !makes(*stage, source.tensor));
        });
        const TensorView& result = operands.result;
        if (result.tensor == kNoActivation || !(result.off_chip || is_kept(result.tensor))) continue;
        const Values& values = chip.reference.activations[result.tensor];
        const Agreement agreement = result.off_chip
                                        ? agreement_of(cells_in(image, chip.layout.of(result.tensor), result.bits),
                                                       values, operands.step, ends_[operands.step])
                                        : kept_[result.tensor];
        wrong[result.tensor] = agreement.equal != std::ssize(values);
        fault.needed += std::ssize(values);
        fault.available += agreement.equal;
        if (!place) place = agreement.first_wrong;
      }
      const std::int64_t torn = std::exchange(torn_[stage->frames.steps.first], 0);
      if (fault.available == fault.needed) fault.available -= std::min(torn, fault.needed);
      if (excused || fault.available == fault.needed) continue;
      const Mismatch found = place.value_or(Mismatch{stage->frames.steps.first});
      fault.layer = chip.program.steps[found.step].layer;
      if (found.memory != kOffChip) fault.memory = found.memory;
      fault.cycle = found.cycle;
      fault.address = found.address;
      faults.push_back(fault);
    }
    return faults;
  }

  ChipData chip;

 private:
  template <typename Visit>
  static void for_each_source(const StepOperands& operands, const Visit& visit) {
    for (const std::vector<TensorView>& sources : operands.sources) {
      for (const TensorView& source : sources) {
        if (source.tensor != kNoActivation) visit(source);
      }
    }
  }

  bool is_kept(ActivationId id) const {
    return id != kNoActivation && chip.program.activations[id].residence == Residence::on_chip;
  }
  bool makes(const DataStage& stage, ActivationId id) const {
    return chip.program.activations[id].producer >= stage.frames.steps.first;
  }

  /// Compares what the stage before has kept, and puts the seeded tensors on chip that this one expects there.
  void enter(const DataStage* stage) {
    if (stage == stage_) return;
    for (std::size_t i = 0; stage_ != nullptr && i < stage_->frames.operands.size(); ++i) {
      const StepOperands& operands = stage_->frames.operands[i];
      if (!is_kept(operands.result.tensor)) continue;
      kept_[operands.result.tensor] =
          agreement_of(chip.holdings.resident(*stage_, operands.result, {}).cells,
                       chip.reference.activations[operands.result.tensor], operands.step, ends_[operands.step]);
    }
    stage_ = stage;
    if (stage == nullptr) return;
    chip.holdings.forget_before(stage->frames.steps.first);
    for (const StepOperands& operands : stage->frames.operands) {
      const auto seed = [&](const TensorView& view) {
        const StepId producer = is_kept(view.tensor) ? chip.program.activations[view.tensor].producer : -1;
        if (producer < 0 || (chip.plan.steps[producer].stage != nullptr && !makes(*stage, view.tensor))) return;
        write_values(chip.reference.activations[view.tensor], chip.reference.seeded[view.tensor],
                     chip.holdings.resident(*stage, view, {}).cells);
      };
      for_each_source(operands, seed);
      seed(operands.result);
    }
  }

  Transfers transfers_{chip};
  Computes computes_{chip};
  const DataStage* stage_ = nullptr;
  std::vector<Agreement> kept_;     ///< By activation.
  std::vector<Cycles> ends_;        ///< By step: when its latest command ended.
  std::vector<std::int64_t> torn_;  ///< By the first step of a stage: elements that were wrong as their store ended.
};

std::optional<std::string> why_no_data(const Program& program, const Hardware& hardware) {
  if (program.freedom != Freedom::tiles) return std::string(kNoAddresses);
  const std::size_t left_out = DataPlan(program, hardware, {}).left_out.size();
  if (left_out == 0) return std::nullopt;
  return fmt::format(
      "{} of its layers are too large to run on data, or their elements too narrow; choose a smaller model or size",
      left_out);
}

DataRun::DataRun(const Program& program, const Hardware& hardware, StreamOptions options,
                 const std::vector<bool>& spare) {
  if (program.freedom != Freedom::tiles) throw InputError("{} cannot carry data: {}", hardware.name, kNoAddresses);
  path_ = std::make_unique<Path>(program, hardware, std::move(options), spare);
}

DataRun::~DataRun() = default;

const StreamOptions& DataRun::stream_options() const { return path_->chip.plan.options; }
const std::vector<StepId>& DataRun::left_out() const { return path_->chip.plan.left_out; }
DataPath& DataRun::data_path() { return *path_; }
std::vector<Violation> DataRun::compare(std::span<const std::byte> off_chip) { return path_->compare(off_chip); }

std::vector<std::byte> DataRun::initial_image() const {
  const ChipData& chip = path_->chip;
  const Program& program = chip.program;
  std::vector<std::byte> image(chip.layout.bytes());
  for (ActivationId id = 0; id < std::ssize(program.activations); ++id) {
    write_values(chip.reference.activations[id], chip.reference.seeded[id],
                 cells_in(image, chip.layout.of(id), program.activations[id].bits));
  }
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    for (const StepArea area : {StepArea::constant_inputs, StepArea::weights}) {
      const Values& values = chip.reference.constants[id][slot(area)];
      write_values(values, std::ssize(values),
                   cells_in(image, chip.layout.of(id, area), program.steps[id].weight_bits));
    }
  }
  return image;
}

std::vector<Violation> DataRun::run(const CommandSource& commands) {
  const ChipData& chip = path_->chip;
  CommandStream own(chip.program, chip.hardware, stream_options());
  std::vector<std::byte> image = initial_image();
  run_alone(chip.program, chip.hardware, commands ? commands : own.source(), *path_, image);
  return compare(image);
}

}  // namespace ledge::machine
