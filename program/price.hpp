#pragma once

#include <functional>

#include "configs/hardware.hpp"
#include "program/program.hpp"

namespace ledge {

/// Counts of elements.
struct Accesses {
  std::int64_t sram_input_reads = 0;
  std::int64_t sram_weight_reads = 0;
  std::int64_t sram_output_writes = 0;
  std::int64_t dram_input_reads = 0;
  std::int64_t dram_weight_reads = 0;
  std::int64_t dram_output_writes = 0;
};

struct StepPrice {
  Cycles compute = 0;
  Cycles stall = 0;  ///< Waiting for the traffic that the step's own tiling implies; not for `Program::transfers`.
  Accesses accesses;
  Cycles latency_stall = 0;  ///< The part of `stall` that is owed to the latency of the link.
};

/// The closed-form price of an accelerator step over all bands of its stage, by the hardware's mapping policy.
StepPrice price_step(const Program& program, const Stage& stage, const Step& step, const Hardware& hardware);

/// One tile's worth of a step: load, compute, store.
struct Work {
  Bytes input_bytes = 0;        ///< From off chip; 0 when the tile is already there.
  Bytes weight_bytes = 0;       ///< Likewise.
  Bytes partial_sum_bytes = 0;  ///< Read back from off chip.
  Cycles compute = 0;
  Bytes sram_input_bytes = 0;  ///< What the array reads and writes on chip meanwhile.
  Bytes sram_weight_bytes = 0;
  Bytes sram_output_bytes = 0;
  Bytes output_bytes = 0;  ///< To off chip, afterwards.
};

/// Visits the work of one band of a step, in order. Over all bands it adds up to the step's compute and traffic.
void walk_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
               const Hardware& hardware, const std::function<void(const Work&)>& visit);

}  // namespace ledge
