#pragma once

#include <optional>
#include <string>
#include <vector>

#include "program/band_cut.hpp"
#include "program/loop_nest.hpp"
#include "support/files.hpp"

// A mapping file, as docs/reference/mappings.md describes it. Whatever it leaves out, the mapper chooses.
namespace ledge {

inline constexpr int kMappingFormatVersion = 1;
inline constexpr std::size_t kMostStageLayers = 64;
inline constexpr std::int64_t kMostBands = 4096;  ///< Along one axis.
inline constexpr std::int64_t kMostBandsInAll = 1 << 20;

/// What a mapping says of one inner level of memory.
struct LevelMapping {
  std::string memory;  ///< Any of that level.
  std::string place;
  ByLoop<std::int64_t> tile{};
  std::vector<Loop> order;
  std::optional<Split> split;
  ByOperand<bool> passes_by{};
};

struct LayerMapping {
  std::string name;
  std::string place;        ///< "file:line".
  bool tiled = false;       ///< Whether it pins more than halos.
  bool pins_loops = false;  ///< Whether it pins more than where the output goes.
  /// Where it first calls a loop M, N or K, which only a matrix product has; empty if it does not.
  std::string product_place;

  // By loop; 0 is left out.
  ByLoop<std::int64_t> tile{};
  ByLoop<std::int64_t> step{};   ///< From one tile's start to the next one's.
  ByLoop<std::int64_t> count{};  ///< Of tiles.

  std::vector<Loop> order;  ///< Outermost first; the other loops may go anywhere.
  std::optional<Spread> spread;
  std::optional<std::array<bool, 2>> hold;
  std::array<std::int32_t, 2> halo{kKernelHalo, kKernelHalo};
  ByOperand<bool> single_buffer{};
  std::optional<bool> sums_on_chip;
  std::optional<bool> keep_output;
  std::array<std::optional<Bytes>, 3> offsets;  ///< By operand.
  std::optional<Bytes> kept_offset;
  std::optional<bool> holds_across_bands;  ///< Its weights.

  ByOperand<bool> passes_by{};  ///< The outermost level.
  std::vector<LevelMapping> levels;
  std::optional<Split> cells;  ///< Under the innermost memory.
  std::optional<Dataflow> dataflow;
  std::optional<bool> on_array;  ///< For a depthwise layer.
};

inline const LayerMapping kNothingPinned;

struct StageMapping {
  std::string place;
  std::vector<LayerMapping> layers;
  std::int64_t band_rows = 0;     ///< 0 is left out.
  std::int64_t band_columns = 0;  ///< Likewise.
  std::int64_t bands = 0;         ///< Likewise; down the rows.
  std::int64_t band_groups = 0;   ///< Likewise, and with those below for arrays only.
  std::int64_t band_batch = 0;
  std::int64_t band_keys = 0;
  std::optional<bool> keeps_halos;

  ByBandAxis<std::int64_t> band_sizes() const { return {band_groups, band_batch, band_columns, band_rows, band_keys}; }
};

struct Mapping {
  std::vector<StageMapping> stages;
};

/// Throws InputError with the file and line.
Mapping parse_mapping(const TextFile& file);

/// Whether a layer of this name must be written as "#INDEX", because a stage has a key that is spelled the same.
bool is_stage_key(std::string_view name);

}  // namespace ledge
