// The walker: runs a step's loops, and says what each tile loads, computes and stores.
#pragma once

#include <functional>

#include "program/program.hpp"

namespace ledge {

/// One tile's worth of a step, or a slice of that where data streams in meanwhile.
struct Work {
  ByOperand<Bytes> load_bytes{};  ///< From off chip; for outputs, partial sums that come back, or what riders read.
  Cycles compute = 0;
  Cycles held_up = 0;               ///< By which the memories on chip lengthen that, where `sram_bytes` cannot say.
  ByOperand<Bytes> sram_bytes{};    ///< What the array reads and writes on chip meanwhile.
  ByOperand<Cycles> load_cycles{};  ///< That the DMA's requests keep a channel busy, besides the bytes themselves.
  Cycles store_cycles = 0;
  bool load_waits = false;                  ///< For the compute before it, as its buffer has no spare copy.
  bool waits_for_store = false;             ///< Whether the compute waits for the store before it, likewise.
  Operand weights_with = Operand::weights;  ///< The operand whose channel the weights take.
  Bytes store_bytes = 0;                    ///< To off chip, afterwards.
};

/// Visits the work of one band of a step, in order. Over all bands it adds up to the step's compute, and to the timed
/// transfers that run beside it.
void walk_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
               const Hardware& hardware, const std::function<void(const Work&)>& visit);

}  // namespace ledge
