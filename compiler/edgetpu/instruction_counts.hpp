// How many instructions of each type the vendor's compiler emits for each kind of work. The counts were read from the
// instruction streams of compiled files; the hardware description gives the size of each type.
//
// A number in brackets is the evidence: how many of the 165 compiled files that are scored on instructions contain that
// work. docs/explanation/accuracy.md describes them, and the rebuilt files.
#pragma once

#include <cstdint>

#include "configs/split_rules.hpp"
#include "support/checked.hpp"

namespace ledge {

struct InstructionCounts {
  std::int64_t compute = 0;
  std::int64_t mesh = 0;      ///< Moves between neighbouring cores.
  std::int64_t ring = 0;      ///< Moves over the ring bus, which carries parameters and vectors.
  std::int64_t host = 0;      ///< Transfers over the link.
  std::int64_t regather = 0;  ///< Sequences that deal an axis out to the cores anew.

  constexpr bool operator==(const InstructionCounts&) const = default;
  constexpr InstructionCounts operator+(const InstructionCounts& b) const {
    return {compute + b.compute, mesh + b.mesh, ring + b.ring, host + b.host, regather + b.regather};
  }
  constexpr InstructionCounts& operator+=(const InstructionCounts& b) { return *this = *this + b; }
  constexpr InstructionCounts operator*(std::int64_t n) const {
    return {compute * n, mesh * n, ring * n, host * n, regather * n};
  }
  /// Rounds each count down.
  constexpr InstructionCounts operator/(std::int64_t n) const {
    return {compute / n, mesh / n, ring / n, host / n, regather / n};
  }

  Bytes bytes(const InstructionSizes& sizes) const {
    return checked_mul(compute, sizes.compute) + checked_mul(mesh, sizes.mesh_move) +
           checked_mul(ring, sizes.ring_move) + checked_mul(host, sizes.host_transfer) +
           checked_mul(regather, sizes.regather);
  }
};

namespace counts {

/// Instructions of which some are emitted once, and the others for each of several things. Unless a comment names
/// another thing, it is a group of cores (core_groups.hpp).
struct Linear {
  InstructionCounts once;
  InstructionCounts each;

  constexpr InstructionCounts operator()(std::int64_t things) const { return once + each * things; }
};

// Windows.

/// The array applies one matrix at every pixel: a convolution [103], or a dense layer or PAD that amounts to one.
inline constexpr Linear kPixelMatrix{{.ring = 3}, {.compute = 1}};
inline constexpr Linear kDepthwise{{.ring = 4}, {.compute = 1}};  ///< [35]
inline constexpr Linear kPool{{}, {.compute = 1, .ring = 1}};     ///< [30]
/// For each group that only its halo sets apart: one to run the window, and one for the layer before to write there.
inline constexpr InstructionCounts kHaloGroup{.compute = 2};
/// Fetching one side's halo, along an axis with one group of cores and with several.
inline constexpr InstructionCounts kEvenHaloSide{.mesh = 3};
inline constexpr InstructionCounts kUnevenHaloSide{.mesh = 4};
/// Each border of an average that has a divisor of its own, at stride 1 [none; from the rebuilt pooling files].
inline constexpr InstructionCounts kAverageBorder{.compute = 4, .mesh = 14};

// Products.

/// Bringing one core's part of a vector to another core.
inline constexpr InstructionCounts kVectorHop{.ring = 4};
/// A dense layer on a vector, by the cores that hold its input [65].
inline constexpr Linear kDense{{.compute = 1, .ring = 1}, kVectorHop};
/// Its last core, where that has fewer outputs than the others [17].
inline constexpr InstructionCounts kDenseRemainder{.compute = 1};
/// A product whose right factor is computed, and is loaded as if it were weights. The factor is gathered over the mesh
/// for a vector [11], and otherwise dealt out anew for each matrix of the batch [9].
inline constexpr Linear kComputedWeights{{.ring = 4}, {.compute = 2}};
inline constexpr InstructionCounts kGatherForVector{.mesh = 4};
inline constexpr InstructionCounts kGatherForMatrix{.regather = 4};
/// A whole LSTM, whatever its size [1].
inline constexpr InstructionCounts kLstm{.compute = 36, .mesh = 60, .ring = 40, .regather = 10};

// Elementwise operators.

/// What has no rule of its own, and a QUANTIZE that is not at the link.
inline constexpr Linear kUnary{{}, {.compute = 1}};
inline constexpr Linear kLookupTable{{.ring = 2}, {.compute = 1}};  ///< [40]
/// The second operand is added on its way through the mesh [34].
inline constexpr Linear kAdd{{.mesh = 10, .ring = 1}, {.compute = 1}};
/// The second operand goes through the parameter memory [20].
inline constexpr Linear kMultiply{{}, {.compute = 2, .ring = 1}};
/// A constant operand, which the host streams [26].
inline constexpr Linear kConstantOperand{{.ring = 4, .host = 4}, {.compute = 2}};

// Reductions.

/// A maximum, an exponential, a sum and a division [26, of which one is over a feature map].
inline constexpr Linear kSoftmax{{.mesh = 11, .ring = 13}, {.compute = 15}};
/// Each further core that holds a part of the vector makes a hop in each of those four passes.
inline constexpr InstructionCounts kSoftmaxCore = InstructionCounts{.compute = 2} + kVectorHop * 4;
/// Sending one core the masks that tell values from padding [20].
inline constexpr InstructionCounts kSoftmaxMasks{.ring = 6};
/// A reduction over rows or columns, by the cores that get a part of the channels [22].
inline constexpr Linear kReduction{{.compute = 1, .ring = 2}, {.ring = 2}};
/// Its partial sums cross the mesh in each round of gathering, with more moves for every two of those cores.
inline constexpr InstructionCounts kReductionRound{.mesh = 5};
inline constexpr InstructionCounts kReductionRoundCorePair{.mesh = 3};

// Moving data.

inline constexpr InstructionCounts kRegather{.regather = 1};
inline constexpr Linear kResize{{.compute = 5}, {.compute = 2}};  ///< [19]
inline constexpr InstructionCounts kResizeRowGroup{.mesh = 12};
inline constexpr Linear kTranspose{{.compute = 2}, kRegather};                       ///< By rounds of gathering [26].
inline constexpr InstructionCounts kTransposeInnermost{.regather = 3};               ///< [26]
inline constexpr InstructionCounts kTransposeFromHost{.compute = 1, .regather = 1};  ///< [10]
/// Each part of a concatenation, slice or split: of rows or columns [13], or of channels, which stay on their core.
inline constexpr Linear kSpatialPart{{.compute = 1}, {.mesh = 6}};
inline constexpr Linear kChannelPart{{}, {.compute = 1}};
/// Channels that need a relayout matrix, by groups of cores times words of parts [9].
inline constexpr Linear kChannelMatrix{{.ring = 4}, {.compute = 1}};

// Bands and the link.

/// Cutting one band from its source, and moving its result into place [33].
inline constexpr InstructionCounts kBandEnds{.compute = 4, .mesh = 24};
/// An input vector, by the cores that receive it.
inline constexpr Linear kVectorInput{{.host = 4}, {.ring = 1}};
/// An input map, with more for each row of cores, and more again if the cores' shares differ [20].
inline constexpr Linear kMapInput{{.host = 4}, {.compute = 2}};
inline constexpr InstructionCounts kMapInputCoreRow{.host = 2};
inline constexpr InstructionCounts kUnevenMapInput{.host = 4};
/// An output, by the cores that hold it.
inline constexpr Linear kOutput{{.host = 2}, {.host = 1}};

}  // namespace counts
}  // namespace ledge
