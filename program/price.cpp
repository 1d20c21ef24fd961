#include "program/price.hpp"

#include "program/fold_price.hpp"
#include "program/split_price.hpp"
#include "program/tiled_price.hpp"

namespace ledge {

StepPrice price_step(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware) {
  if (hardware.mapping == MappingPolicy::spatial_split) return price_split_step(stage, step, hardware);
  if (hardware.mapping == MappingPolicy::fixed_folds) return price_fold_step(program, step, hardware);
  return price_tiled_step(program, stage, step, hardware);
}

void walk_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
               const Hardware& hardware, const std::function<void(const Work&)>& visit) {
  if (hardware.mapping == MappingPolicy::spatial_split) {
    visit(split_band_work(step, hardware));
    return;
  }
  if (hardware.mapping == MappingPolicy::fixed_folds) return walk_fold_step(program, step, hardware, visit);
  walk_tiled_step(program, stage, step, band, hardware, visit);
}

}  // namespace ledge
