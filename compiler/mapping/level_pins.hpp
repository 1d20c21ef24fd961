// What a mapping says of the inner levels and of the array, held against the hardware and read off a program.
#pragma once

#include "compiler/mapping/mapping.hpp"
#include "program/program.hpp"

namespace ledge {

/// Throws InputError if `pins` ask for something that the hardware or the step does not have.
void check_level_pins(const LayerMapping& pins, const Step& step, const Hardware& hardware);

/// Pins the step's inner levels, and the choices that the array left open.
void pin_levels(const Program& program, const Step& step, const Hardware& hardware, LayerMapping& pins);

}  // namespace ledge
