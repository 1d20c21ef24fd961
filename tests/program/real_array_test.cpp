// The mechanisms of a real array, one at a time, against figures worked out from what each key means.
#include "compiler/search/mapper.hpp"
#include "program/cost/cache_misses.hpp"
#include "program/cost/folding.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

using Settings = std::vector<std::string>;

/// 8 x 8, with a free link.
Hardware small_array(Settings settings) {
  settings.insert(settings.begin(), {"array.rows=8", "array.columns=8", "link.bandwidth=0", "link.latency=0"});
  return array_with(settings);
}

Cycles product_cycles(const Product& product, const Settings& settings) {
  return array_cycles(small_array(settings).array, product);
}

struct Figures {
  double cycles;
  double compute;
  ByOperand<double> link_bytes;
  ByOperand<Bytes> buffer_bytes;
  ByOperand<Requests> requests;
};

Figures figures_of(const Nest& nest, const ByLoop<std::int64_t>& tile, const Settings& settings) {
  const Hardware hardware = small_array(settings);
  TiledLayer layer = lone_layer(nest, hardware);
  layer.offset_bytes = hardware.dma.convolution_offset_bytes;
  layer.array.tile_issue_cycles = hardware.issue.convolution_tile_cycles;
  layer.array.start_cycles = hardware.issue.layer_cycles;
  Tiling tiling = plain_tiling(hardware);
  tiling.tile = tile;
  const CostedTiling costed(layer, hardware, tiling);
  return {LinkTiming(hardware).cycles(costed.pipeline), costed.counts.work.cycles, costed.pipeline.link_bytes(),
          costed.buffer_bytes, costed.requests};
}

constexpr Nest kConvolution{1, 1, 10, 10, 8, 2, 12, 12, 3, 3};

TEST(RealArray, FoldsRunBackToBackWhereWeightsLoadBehindThem) {
  EXPECT_EQ(product_cycles({20, 16, 24}, {}), 6 * (8 + 20 + 14));
  EXPECT_EQ(product_cycles({20, 16, 24}, {"array.weight_buffers=2"}), 8 + 6 * 20 + 14);
  // A short fold waits for the next weights.
  EXPECT_EQ(product_cycles({1, 16, 24}, {"array.weight_buffers=2"}), 6 * 8 + 1 + 14);
  EXPECT_EQ(product_cycles({1, 16, 24}, {"array.weight_buffers=2", "array.weight_rows_per_cycle=4"}), 6 * 2 + 1 + 14);
}

TEST(RealArray, DrainedOutputsCostARowACycle) {
  EXPECT_EQ(product_cycles({16, 30, 8}, {"array.dataflow=output_stationary", "array.drains_outputs=true"}),
            2 * (30 + 14 + 8));
}

TEST(RealArray, CommandsHaveALeastLengthAndEndWithTheirRow) {
  const auto compute = [](Settings settings) {
    settings.insert(settings.end(), {"array.kind=dot_product", "array.shortest_command=4"});
    return figures_of(kConvolution, {}, settings).compute;
  };
  EXPECT_EQ(compute({}), 3 * 100);
  EXPECT_EQ(compute({"array.packed_taps=none"}), 9 * 100);
  // Ten pixels are a command of eight, and one of two that takes four cycles.
  EXPECT_EQ(compute({"array.packs_pixels=false", "array.longest_command=1"}), 3 * 10 * (8 + 4));
  EXPECT_EQ(compute({"array.packs_pixels=false", "array.longest_command=1", "array.command_overhead=1"}),
            3 * 10 * (9 + 5));
}

TEST(RealArray, TilesRunNoFasterThanTheHostIssuesThem) {
  const Settings host{"array.kind=dot_product", "issue.convolution_tile=100", "issue.layer=700"};
  EXPECT_EQ(figures_of(kConvolution, {0, 0, 1}, host).cycles, 700 + 10 * 100);
  EXPECT_EQ(figures_of(kConvolution, {0, 0, 5}, host).cycles, 700 + 300);
}

TEST(RealArray, RequestsAreAlignedBlocksOfTheRealLayout) {
  const Nest product = Product{4, 32, 128}.nest();
  const auto weights = [&](std::int64_t filters, Settings settings) {
    settings.insert(settings.begin(), {"link.burst=16", "dma.request=64", "dma.rows=pixels"});
    const Requests all = figures_of(product, {0, 0, 0, 0, filters}, settings).requests[slot(Operand::weights)];
    return std::array{all.count / 32, all.wire_bytes / 32};
  };
  EXPECT_THAT(weights(128, {}), testing::ElementsAre(2, 128));
  EXPECT_THAT(weights(4, {}), testing::ElementsAre(32, 32 * 16));
  // Rows of 16 B that start 8 B in take blocks of 32, 64, 32, and twice 16 B.
  EXPECT_THAT(weights(16, {"dma.convolution_offset=8"}), testing::ElementsAre(2 * 5, 2 * 160));
  EXPECT_THAT(weights(128, {"dma.rows=contiguous", "dma.request=0"}), testing::ElementsAre(1.0 / 32, 128));
}

TEST(RealArray, RequestsInFlightShareTheirLatency) {
  const Hardware hardware =
      small_array({"link.latency=160 ns", "link.bandwidth=16 GB/s", "dma.in_flight=16", "dma.store_cycles=12"});
  EXPECT_DOUBLE_EQ(dma_cycles({100, 1600}, false, Channels(hardware)[Operand::inputs], hardware), 100 * 10);
  EXPECT_DOUBLE_EQ(dma_cycles({100, 1600}, true, Channels(hardware)[Operand::outputs], hardware), 100 * (1 + 12));
}

TEST(RealArray, ACacheHoldsLessOfRowsWhosePitchIsAPowerOfTwo) {
  const auto weight_misses = [](std::int64_t filters) {
    const Hardware hardware = small_array({"system_cache.size=64 KiB", "system_cache.sharpness=64"});
    const Nest nest = Product{8, 256, filters}.nest();
    Tiling tiling{.tile = {0, 0, 1, 0, 64}};
    std::swap(tiling.order[slot(Loop::rows)], tiling.order[slot(Loop::filters)]);
    const TiledNest tiled(nest, tiling, {});
    return cache_misses(nest, tiled.loops(), tiling.order, {1, 1, 1}, hardware).inner[slot(Operand::weights)] /
           real(256 * filters / 64);
  };
  EXPECT_DOUBLE_EQ(weight_misses(64 * 15), 1);
  EXPECT_NEAR(weight_misses(64 * 16), 8, 1e-6);
}

TEST(RealArray, WholeRowsShareTheCacheLinesBetweenThem) {
  const Nest nest = Product{100, 96, 64}.nest();
  const TiledNest tiled(nest, {}, {});
  const CacheMisses misses =
      cache_misses(nest, tiled.loops(), kLoops, {1, 1, 1}, small_array({"system_cache.size=64 KiB"}));
  EXPECT_DOUBLE_EQ(misses.inner[slot(Operand::inputs)], 100 * 96 / 64.0);
}

TEST(RealArray, ANarrowTileTakesWholeRowsOfItsMemory) {
  const Nest product = Product{100, 8, 2}.nest();
  const auto sums = [&](const std::string& width) {
    return figures_of(product, {}, {"memories.accumulator.alignment=1", "memories.accumulator.row_width=" + width})
        .buffer_bytes[slot(Operand::outputs)];
  };
  EXPECT_EQ(sums("0"), 100 * 2 * 4);
  EXPECT_EQ(sums("32"), 100 * 32);
}

TEST(RealArray, OneBufferHalvesTheRoomAndHidesNothing) {
  const auto with = [](const std::string& buffers) {
    return figures_of(Product{64, 8, 8}.nest(), {0, 0, 16},
                      {"array.kind=dot_product", "link.bandwidth=16 GB/s", "link.burst=1",
                       "memories.scratchpad.buffers=" + buffers, "memories.accumulator.buffers=" + buffers});
  };
  EXPECT_EQ(with("1").buffer_bytes[0] * 2, with("2").buffer_bytes[0]);
  EXPECT_EQ(with("1").cycles, 64 + (512 + 64 + 512) / 16);
  EXPECT_LT(with("2").cycles, 0.75 * with("1").cycles);
}

TEST(RealArray, MayLoadUnchangedTilesAndSkippedPixels) {
  EXPECT_EQ(figures_of(kConvolution, {0, 0, 2}, {}).link_bytes[1], 8 * 2 * 9);
  EXPECT_EQ(figures_of(kConvolution, {0, 0, 2}, {"dma.reloads_tiles=true"}).link_bytes[1], 5 * 8 * 2 * 9);
  const Nest strided{1, 1, 4, 4, 1, 1, 8, 8, 1, 1, 2, 2};
  EXPECT_EQ(figures_of(strided, {}, {}).link_bytes[0], 16);
  EXPECT_EQ(figures_of(strided, {}, {"dma.loads_skipped=true"}).link_bytes[0], 64);
}

}  // namespace
}  // namespace ledge::test
