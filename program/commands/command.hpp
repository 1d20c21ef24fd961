// What the chip is told to do. A command says what to move or compute, and where; never how long that takes.
#pragma once

#include <functional>
#include <vector>

#include "program/program.hpp"

namespace ledge::machine {

/// Each queue starts its commands in order, and ends them in order. Only a `wait` ties one queue to another.
enum class Queue : std::uint8_t { input_loads, weight_loads, output_loads, compute, stores };

inline constexpr std::size_t kQueueCount = 5;

template <typename T>
using ByQueue = std::array<T, kQueueCount>;

constexpr Queue load_queue(Operand operand) { return static_cast<Queue>(operand); }

enum class CommandKind : std::uint8_t {
  load,
  compute,
  store,
  wait,
  set_up,  ///< In the compute queue: the controller prepares a step.
  call,    ///< Likewise: the host calls the accelerator.
  host,    ///< Likewise: the host runs the step itself.
};

/// A box of elements in off-chip memory. Places are in bits, as an element may be half a byte.
struct Block {
  struct Axis {
    std::int64_t count = 1;
    std::int64_t pitch_bits = 0;
  };

  /// The first axes lie within one pixel.
  static constexpr std::size_t kPixelAxes = 2;

  std::int64_t first_bit = 0;
  std::int64_t element_bits = 8;
  std::array<Axis, 8> axes;  ///< Innermost first.

  std::int64_t elements() const {
    std::int64_t product = 1;
    for (const Axis& axis : axes) product = checked_mul(product, axis.count);
    return product;
  }
};

struct Command {
  CommandKind kind{};
  Queue queue{};
  StepId step = 0;
  Rule rule = Rule::memory_stall;  ///< What waiting for it is owed to.

  /// For `wait`: how many commands of each queue must have ended. Waits themselves are not counted.
  ByQueue<std::int64_t> after{};

  // For a load, a compute or a store that belongs to a tile.
  const Band* band = nullptr;    ///< The step's equal bands, of which this is in one.
  std::int64_t band_number = 0;  ///< In its stage.
  ByLoop<Interval> tile;         ///< Within the band's nest.
  /// Where data streams in during a tile, the tile's compute comes in this many equal parts.
  std::int64_t slices = 1;
  std::int64_t slice = 0;
  bool ends_band = false;  ///< Whether it is the step's last compute in the band, after which the array drains.
  /// Where each operand's tile lies in its outermost memory. A load or a store sets only its own.
  ByOperand<Bytes> addresses{kNoAddress, kNoAddress, kNoAddress};
  /// Which copy of its buffer that is. An operand that passes the first level by has copies too, and no address.
  ByOperand<std::int64_t> copies{};
  std::int64_t side_copy = 0;  ///< Likewise, for what riders read.
  bool starts_sums = true;     ///< Whether it is the first tile of its reduction,
  bool ends_sums = true;       ///< and whether the last.

  // For a load or a store.
  /// Whether it stands for partial sums that an inner level's loops send back and forth, and so brings nothing new.
  bool repeats_sums = false;
  const Transfer* transfer = nullptr;  ///< That it is a part of.
  Bytes bytes = 0;                     ///< That cross the link. For packed weights, fewer than the blocks hold.
  std::vector<Block> blocks;           ///< Never empty.
};

/// Overwrites its argument with the next command, or returns false.
using CommandSource = std::function<bool(Command&)>;

}  // namespace ledge::machine
