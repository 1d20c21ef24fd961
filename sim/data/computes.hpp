#pragma once

#include <deque>

#include "sim/data/chip_data.hpp"
#include "sim/data/tile_product.hpp"

namespace ledge::machine {

/// Runs the computes on what the buffers hold. Each reads half of its operands' elements as it begins and half as it
/// ends, so that they must be there throughout, and writes as it ends.
class Computes {
 public:
  explicit Computes(ChipData& chip) : chip_(chip) {}

  void begin(const Command& command);
  void end(const Command& command);

 private:
  struct SourceRead {
    Reading reading;
    Holding copy;  ///< Of a resident source, in the core's own buffer.
  };
  struct CoreWork {
    CoreShare share;
    std::array<std::vector<SourceRead>, 2> reads;
    TileOperands operands;
  };

  void find_sources(const TileJob& job, Operand operand, CoreWork& work);
  void read_half(const TileJob& job, std::size_t half, CoreWork& work);
  void add_sums(const TileJob& job, CoreWork& work);
  void finish(const TileJob& job, const CoreShare& share, const Tile& piece, const Box& box);
  void run_riders(const TileJob& job, const CoreShare& share, const Tile& piece, const Points& points,
                  std::vector<std::uint32_t>& values);
  void add_running_sums(const TileJob& job, const Points& points, std::vector<std::uint32_t>& sums);
  void run_softmax(const TileJob& job);

  ChipData& chip_;
  std::deque<std::vector<CoreWork>> under_way_;
};

}  // namespace ledge::machine
