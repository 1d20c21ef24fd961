#pragma once

#include "program/price.hpp"

// The price of a step under `mapping: spatial_split`. In a banded stage, the step's tile is one band's output.
namespace ledge {

StepPrice price_split_step(const Stage& stage, const Step& step, const Hardware& hardware);

/// The work of one band, which is the same for all of them. Its off-chip traffic is in `Program::transfers`.
Work split_band_work(const Step& step, const Hardware& hardware);

}  // namespace ledge
