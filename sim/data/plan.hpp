// Which stages run on data, and with what numbers.
#pragma once

#include <memory>

#include "program/commands/buffer_index.hpp"
#include "program/commands/frame.hpp"
#include "program/commands/options.hpp"

namespace ledge::machine {

/// Turns a sum into a value of a tensor. Values are at most 7, so that sums of floats are exact, and where two bits
/// allow never 0, so that none goes missing unnoticed.
inline std::uint8_t quantise(std::uint32_t sum, std::int64_t bits) {
  const std::uint32_t mixed = sum * 2654435761U >> 16U;
  return static_cast<std::uint8_t>(bits > 2 ? mixed % 7 + 1 : bits == 2 ? mixed % 3 + 1 : mixed % 2);
}

/// An attention's result is the weighted mean of its values, in parts of this many.
inline constexpr std::uint32_t kMeanParts = 16;

struct DataStage {
  DataStage(const Program& program, const TensorLives& lives, const Stage& stage) : frames(program, lives, stage) {}

  StageFrames frames;
  /// In an attention, a score counts by its remainder after this. The softmax is to the base 2, and so exact.
  std::uint32_t exponents = 0;

  /// Whether the member reads an attention's probabilities, each of which is held as its exponent.
  bool reads_exponents(std::size_t member) const {
    return frames.shape.attention && member > frames.shape.attention->softmax;
  }
};

struct DataStep {
  const DataStage* stage = nullptr;  ///< Null if it does not run.
  /// Of a constant weight on chip. Sparse weights stand in as dense ones that are narrow enough for the same room.
  std::int64_t weight_bits = 8;
  /// With addresses. Empty where there are so many inner tiles that the array reads the outermost level instead.
  std::vector<Buffer> inner_tiles;
};

struct DataPlan {
  /// Takes the stages in order for as long as they fit the limits. Those of the `spare` steps get only a small part of
  /// what the others leave. The program's tiles must have addresses.
  DataPlan(const Program& program, const Hardware& hardware, StreamOptions asked, const std::vector<bool>& spare = {});

  /// Those that the stages use.
  std::vector<const Buffer*> used_buffers() const;

  const TensorLives lives;
  const BufferIndex buffers;
  StreamOptions options;
  std::vector<std::unique_ptr<DataStage>> stages;  ///< That run, in order.
  std::vector<DataStep> steps;
  std::vector<StepId> left_out;  ///< Steps with tiles that were to run and do not, in order.
  std::int64_t value_bits = 8;   ///< The narrowest in which any activation is held.
};

}  // namespace ledge::machine
