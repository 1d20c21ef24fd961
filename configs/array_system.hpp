// What stands around a real array: the processor that feeds it commands, its DMA, and the caches before DRAM.
#pragma once

#include <cstdint>
#include <vector>

#include "support/sparsity.hpp"
#include "support/units.hpp"

namespace ledge {

struct Field;
struct Hardware;

// The meaning of each member stands beside its key in configs/array_fields.cpp. The defaults cost nothing.

struct Issue {
  double layer_cycles = 0;
  double convolution_tile_cycles = 0;
  double product_tile_cycles = 0;

  bool operator==(const Issue&) const = default;
};

enum class DmaRows : std::uint8_t { tiles, contiguous, pixels };

struct Dma {
  DmaRows rows = DmaRows::tiles;
  Bytes request_bytes = 0;
  double load_cycles = 0;
  double load_cycles_per_column = 0;
  double store_cycles = 0;
  std::int64_t in_flight = 0;
  Bytes convolution_offset_bytes = 0;
  bool reloads_tiles = false;
  bool loads_skipped = false;

  bool operator==(const Dma&) const = default;
};

struct SystemCache {
  Bytes size_bytes = 0;
  Bytes line_bytes = 64;
  double hit_cycles = 0;
  double miss_cycles = 0;
  double store_miss_cycles = 0;
  Bytes outer_size_bytes = 0;
  double outer_miss_cycles = 0;
  std::int64_t sharpness = 4;
  bool warm = false;

  bool operator==(const SystemCache&) const = default;
};

enum class SparseMetadata : std::uint8_t { indices, bitmask };

/// Which zeros among the weights the array skips.
struct SparseWeights {
  std::vector<Sparsity> patterns;
  bool any_pattern = false;
  SparseMetadata metadata = SparseMetadata::indices;
  Sparsity assumed;  ///< Of every layer that its model does not call dense.

  bool operator==(const SparseWeights&) const = default;
};

/// The keys for an array's commands, and those of the structs above.
std::vector<Field> array_fields(Hardware& hardware);

}  // namespace ledge
