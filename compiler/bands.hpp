#pragma once

#include "compiler/pins.hpp"
#include "compiler/split_job.hpp"

namespace ledge {

/// What a chain of steps keeps on the fullest tile, besides the band that is running.
struct ChainMemory {
  Bytes waiting = 0;   ///< What outlives it.
  Bytes sources = 0;   ///< What it reads for the last time, which is cut up and freed band by band.
  Bytes kept = 0;      ///< Its results that stay on chip.
  Bytes returned = 0;  ///< Its results that go to the host, a row of bands at a time.
};

/// Cuts a chain of steps into as few bands as fit `capacity`, and sets the steps' tiles to one band with its halo.
/// `own` is what each step needs when it runs whole; `peaks` receives what it needs in bands. Both are by step.
Stage cut_into_bands(const SplitJob& job, Range steps, const ChainMemory& memory, Bytes capacity,
                     std::span<const Bytes> own, std::span<Bytes> peaks);

/// The same with the user's own bands, which need not fit.
Stage cut_as_pinned(const SplitJob& job, const PinnedStage& pinned, const ChainMemory& memory,
                    std::span<const Bytes> own, std::span<Bytes> peaks);

}  // namespace ledge
