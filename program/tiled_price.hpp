#pragma once

#include "program/price.hpp"

// The price of a step under `mapping: search`.
namespace ledge {

StepPrice price_tiled_step(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware);

void walk_tiled_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
                     const Hardware& hardware, const std::function<void(const Work&)>& visit);

}  // namespace ledge
