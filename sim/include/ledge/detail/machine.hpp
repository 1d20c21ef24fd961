// The chip's units, as whatever keeps their time sees them. <ledge/systemc.hpp> needs this; it is no public surface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

namespace ledge::machine {

using Cycles = std::int64_t;
using Bytes = std::int64_t;

inline constexpr Cycles kNever = std::numeric_limits<Cycles>::max();

/// A part of the chip that runs on its own.
class Unit {
 public:
  virtual ~Unit() = default;

  /// Does all that is due, and returns the later cycle at which there is more. A call too early does no harm.
  virtual Cycles advance(Cycles now) = 0;

  /// Set by the keeper of time. It has `advance` called again in this cycle, once the caller has returned.
  std::function<void()> wake;
};

struct Job;

struct Request {
  bool store = false;
  std::uint8_t channel = 0;  ///< The link, or one of the other off-chip memories.
  Bytes address = 0;
  Bytes bytes = 0;
  std::byte* data = nullptr;  ///< Null in a run without data.
  Job* job = nullptr;
};

/// No request is longer, so that a bus can have room for the data of any.
inline constexpr Bytes kLongestRequest = Bytes{1} << 20;

struct Answer {
  Cycles accepted = 0;  ///< From when the channel may carry the next request.
  Cycles done = 0;
};

struct BusTraits {
  /// Above 0, every request is one row or a part of one, and lies within an aligned block of this size. A bus that
  /// leaves it 0 minds no address, and where the DMA gathers whole tiles, gets a tile in a few requests.
  Bytes block_bytes = 0;
  /// How far the DMA may run ahead of the clock, which saves events.
  Cycles lookahead = 0;
  /// From the answers to the chip, where a cache answers that is nearer than the latency of the link.
  Cycles landing = 0;
};

/// What the DMA sees of off-chip memory.
class Bus {
 public:
  virtual ~Bus() = default;

  virtual BusTraits traits() const = 0;
  /// If not, it wakes the DMA when it is.
  virtual bool is_free() const { return true; }
  /// `at` is now or later. Without an answer, one comes through `Chip::answer`.
  virtual std::optional<Answer> send(const Request& request, Cycles at) = 0;
};

/// The chip, for one inference that starts in cycle 0.
class Chip {
 public:
  virtual ~Chip() = default;

  /// The DMA, and then the cores. Each must be advanced once to start.
  virtual std::vector<Unit*> units() = 0;
  virtual void answer(const Request& request, Cycles done) = 0;
  virtual bool done() const = 0;
};

}  // namespace ledge::machine
