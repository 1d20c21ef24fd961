#include "program/commands/operands.hpp"

#include "program/stages/step_loops.hpp"

namespace ledge::machine {
namespace {

/// As much of `space` as so many elements fill, from the innermost axis outwards.
Extents filled(const Extents& space, std::int64_t elements) {
  Extents extents{};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    extents[axis] = std::min(space[axis], elements);
    elements /= extents[axis];
  }
  return extents;
}

Extents extents_read(const Step& step, const Shape& shape, const Extents& space) {
  const std::int64_t elements = shape.elements();
  if (elements == elements_of(space) || step.multiplies()) return filled(space, elements);
  const std::int64_t pixels = elements_of(space) / space[0];
  if (step.op == OpKind::concatenation && elements % pixels == 0)
    return {elements / pixels, space[1], space[2], space[3]};
  if (shape.rank() == 4) return {shape[3], shape[2], shape[1], shape[0]};
  return {shape.inner(0), 1, elements / shape.inner(0), 1};
}

class OperandFinder {
 public:
  OperandFinder(const Program& program, const TensorLives& lives, const Stage& stage)
      : program_(program), lives_(lives), stage_(stage) {}

  StepOperands of(const Member& member, const Member& last_rider) const {
    StepOperands operands{stage_.steps.first + member.offset, stage_.steps.first + last_rider.offset};
    add_inputs(member.nest, operands);
    const MemberAxis& down = member[BandAxis::rows];
    const MemberAxis& across = member[BandAxis::columns];
    Extents made = space_of(member.nest, Operand::outputs);
    if (down.phases * across.phases > 1 || program_.steps[operands.step].nest.transposed)
      made = {made[0] / (down.phases * across.phases), across.positions, down.positions, made[3]};
    for (StepId rider = operands.step + 1; rider <= operands.last_rider; ++rider) {
      for (const ActivationId input : program_.inputs_of(program_.steps[rider])) {
        if (program_.activations[lives_.root[input]].producer < operands.step)
          add_source(rider, input, made, operands.sources[slot(Operand::outputs)]);
      }
    }
    operands.result = result_of(operands.last_rider, made);
    return operands;
  }

 private:
  static bool is_off_chip(const Activation& activation) {
    return activation.residence == Residence::off_chip || activation.residence == Residence::spilled;
  }

  void add_source(StepId reader, ActivationId id, const Extents& space, std::vector<TensorView>& sources) const {
    const Shape& shape = program_.activations[id].shape;
    if (shape.elements() == 0) return;
    const Activation& root = program_.activations[lives_.root[id]];
    sources.push_back({lives_.root[id], reader, extents_read(program_.steps[reader], shape, space), space, 0, root.bits,
                       is_off_chip(root) && root.producer < stage_.steps.first});
  }

  void add_inputs(const Nest& nest, StepOperands& operands) const {
    const StepId id = operands.step;
    const Step& step = program_.steps[id];
    if (!step.multiplies()) {
      for (const ActivationId input : program_.inputs_of(step))
        add_source(id, input, space_of(nest, Operand::inputs), operands.sources[slot(Operand::inputs)]);
      return;
    }
    for (const Operand operand : {Operand::inputs, Operand::weights}) {
      const ActivationId factor = factors_of(program_, step)[slot(operand)];
      const Extents space = space_of(nest, operand);
      std::vector<TensorView>& sources = operands.sources[slot(operand)];
      if (factor != kNoActivation) add_source(id, factor, space, sources);
      if (sources.empty())
        sources.push_back(
            {kNoActivation, id, space, space, 0, step.weight_bits, operand == Operand::inputs || !step.cached});
    }
  }

  TensorView result_of(StepId writer, const Extents& space) const {
    const ActivationId id = program_.outputs_of(program_.steps[writer])[0];
    const Activation& output = program_.activations[id];
    const std::int64_t elements = output.shape.elements();
    const Extents extents = filled(space, std::max<std::int64_t>(elements, 1));
    return {id,
            writer,
            extents,
            space,
            std::max<std::int64_t>(elements - elements_of(extents), 0),
            output.bits,
            is_off_chip(output)};
  }

  const Program& program_;
  const TensorLives& lives_;
  const Stage& stage_;
};

}  // namespace

Extents space_of(const Nest& n, Operand operand) {
  if (operand == Operand::inputs) return {n.groups * n.channels, n.input_columns, n.input_rows, n.batch};
  if (operand == Operand::weights) return {n.groups * n.filters, n.channels, n.kernel_columns, n.kernel_rows};
  return {n.groups * n.filters, n.columns, n.rows, n.batch};
}

std::vector<StepOperands> operands_of(const Program& program, const TensorLives& lives, const Stage& stage,
                                      const StageShape& shape) {
  const std::vector<Member>& members = shape.members;
  const OperandFinder finder(program, lives, stage);
  std::vector<StepOperands> all(members.size());
  for (std::size_t i = 0, last = 0; i < members.size(); i = ++last) {
    while (last + 1 < members.size() && members[last + 1].rides) ++last;
    all[i] = finder.of(members[i], members[last]);
  }
  return all;
}

}  // namespace ledge::machine
