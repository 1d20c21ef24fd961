#pragma once

#include "program/energy.hpp"
#include "program/price.hpp"

// The price of a step under `mapping: search`.
namespace ledge {

StepPrice price_tiled_step(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware);

/// Adds what the step spends over all bands of its stage, and returns the bytes that it moves over the link.
Bytes add_tiled_energy(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware,
                       const EnergyModel& model, Energy& energy);

void walk_tiled_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
                     const Hardware& hardware, const std::function<void(const Work&)>& visit);

}  // namespace ledge
