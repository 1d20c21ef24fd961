#include "compiler/search/stage_decisions.hpp"

namespace ledge {
namespace {

std::int64_t computed_outputs(const Program& program, const Step& step) {
  std::int64_t outputs = 0;
  for (const Band& band : program.bands_of(step))
    outputs = checked_add(outputs, checked_mul(band.count, band.nest.outputs()));
  return outputs;
}

}  // namespace

void record_stage_decisions(const PlannedStage& stage, Bytes room, const Hardware& hardware, Program& program) {
  const StageShape& shape = *stage.setting->shape;
  const auto& [cut, holds] = stage.plan->choice;
  const auto layers = std::ssize(shape.members);
  const bool reloads = cut.trips[slot(BandAxis::groups)] < cut.bands() && !cut.cuts(BandAxis::keys);
  for (std::size_t i = 0; i < shape.members.size(); ++i) {
    const Member& member = shape.members[i];
    const MemberPlan& plan = stage.plan->members[i];
    const Step& step = program.steps[stage.steps.first + member.offset];
    const TensorId tensor = program.activations[program.outputs_of(step)[0]].tensor;
    const auto decide = [&](Rule rule, Choice choice, std::int64_t needed, std::int64_t available) {
      program.decisions.push_back({step.layer, rule, choice, false, tensor, needed, available});
    };
    const std::int64_t computed = computed_outputs(program, step);
    if (layers > 1 && cut.bands() > 1)
      decide(Rule::fusion, i + 1 < shape.members.size() ? Choice::fused : Choice::whole, layers, cut.bands());
    if (plan.keeps_rows) {
      decide(Rule::band_halos, Choice::on_chip, plan.band.bytes, room);
    } else if (!shape.attention && plan.band.bytes > 0 && computed > member.nest.outputs()) {
      decide(Rule::band_halos, Choice::recomputed, plan.band.bytes, room);
    }
    if (reloads && stage.setting->layers[i].weight_bytes > 0) {
      decide(Rule::held_weights, has(holds, i) ? Choice::cached : Choice::streamed,
             held_bytes(*stage.setting, i, cut, hardware), room);
    }
    if (!shape.attention) continue;
    if (i == 0 && computed < member.nest.outputs())
      decide(Rule::masked_keys, Choice::banded, computed, member.nest.outputs());
    if (i == shape.attention->softmax && cut.cuts(BandAxis::keys))
      decide(Rule::running_softmax, Choice::banded, cut.size[slot(BandAxis::keys)], member[BandAxis::keys].extent());
  }
}

}  // namespace ledge
