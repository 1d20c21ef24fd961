#pragma once

#include "support/loops.hpp"

namespace ledge {

/// Which loops of a layer lie along an array's two sides, and which stream through it. Any others repeat the fold.
struct DataflowLoops {
  std::string_view name;
  LoopSet on_rows;
  LoopSet on_columns;
  LoopSet streamed;

  bool operator==(const DataflowLoops&) const = default;
};

/// The dataflows that have a name.
inline constexpr std::array kDataflows{
    DataflowLoops{"weight_stationary", kReductionLoops, kFilterLoops, kPixelLoops},
    DataflowLoops{"output_stationary", kPixelLoops, kFilterLoops, kReductionLoops},
    DataflowLoops{"input_stationary", kReductionLoops, kPixelLoops, kFilterLoops},
    DataflowLoops{"row_stationary",
                  {Loop::filters, Loop::channels, Loop::kernel_rows},
                  {Loop::batch, Loop::rows},
                  {Loop::columns}},
};

/// An index into `kDataflows`, or one past its end. Only those that the code asks for need a name here.
enum class Dataflow : std::uint8_t {
  weight_stationary,
  output_stationary,
  input_stationary,
  flexible = kDataflows.size(),  ///< For each layer, the best of the three before.
};

/// Every value of `array.dataflow`.
inline constexpr auto kDataflowNames = [] {
  std::array<std::string_view, kDataflows.size() + 1> names;
  for (std::size_t i = 0; i < kDataflows.size(); ++i) names[i] = kDataflows[i].name;
  names.back() = "flexible";
  return names;
}();

}  // namespace ledge
