#include "program/cost/area.hpp"

#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

Area area_with(const std::vector<std::string>& settings) { return area_of(array_with(settings)); }

TEST(Area, CountsASharedMemoryOnce) {
  const Area area = area_with({"grid.rows=4", "memories.scratchpad.size=1 MiB", "memories.scratchpad.shared=true",
                               "memories.accumulator.size=32 KiB"});
  EXPECT_DOUBLE_EQ(area.arithmetic.mm2, 4 * (1024 + 32) * 419e-6);
  EXPECT_DOUBLE_EQ(area.memories[0].mm2, 1024 * 0.004);
  EXPECT_DOUBLE_EQ(area.memories[1].mm2, 4 * 32 * 0.0047);
}

TEST(Area, ACellsRegistersFollowItsDataflow) {
  const auto bits_a_cell = [](std::vector<std::string> settings) {
    settings.emplace_back("technology.register_area=1 mm2");
    return area_with(settings).registers.mm2 / 1024;
  };
  EXPECT_EQ(bits_a_cell({}), 8 + 8 + 21);  // 32 products of 16 bits add up to 21.
  EXPECT_EQ(bits_a_cell({"array.weight_buffers=2", "bits.weights=4"}), 8 + 2 * 4 + 17);
  EXPECT_EQ(bits_a_cell({"array.weight_buffers=2", "bits.weights=4", "array.dataflow=input_stationary"}),
            2 * 8 + 4 + 17);
  EXPECT_EQ(bits_a_cell({"array.dataflow=output_stationary", "array.drains_outputs=true"}), 8 + 8 + 32);
  EXPECT_EQ(bits_a_cell({"array.dataflow=output_stationary"}), 8 + 8 + 2 * 32);
  EXPECT_GT(bits_a_cell({"array.dataflow=flexible"}), 8 + 8 + 2 * 32);
  EXPECT_EQ(bits_a_cell({"array.kind=dot_product"}), 8 + (8 + 32) / 32.0);
}

// The expected growth is CACTI 7's, for 256 KiB at 45 nm.
TEST(Area, BanksAndPortsCostWhatCactiSays) {
  const auto mm2 = [](int banks, int ports, int width) {
    const std::string key = "memories.scratchpad.";
    return area_with({key + "size=256 KiB", key + "banks=" + std::to_string(banks),
                      key + "ports=" + std::to_string(ports), key + "port_width=" + std::to_string(width)})
        .memories[0]
        .mm2;
  };
  EXPECT_NEAR(mm2(1, 2, 4) / mm2(1, 1, 4), 2.00, 0.05);
  EXPECT_NEAR(mm2(1, 4, 4) / mm2(1, 1, 4), 4.95, 0.05);
  EXPECT_NEAR(mm2(16, 1, 4) - mm2(1, 1, 4), 0.133, 0.015);
  EXPECT_NEAR(mm2(16, 1, 32) - mm2(1, 1, 4), 0.494, 0.015);
}

TEST(Area, InstancesAndBandwidthCost) {
  const auto mm2 = [](const std::string& setting) {
    return area_with({"memories.scratchpad.level=2", "memories.accumulator." + setting}).memories[1].mm2;
  };
  EXPECT_NEAR(mm2("bandwidth=100 GB/s") - mm2("bandwidth=0"), 100 * 0.0008, 1e-9);
  EXPECT_DOUBLE_EQ(mm2("instances=32"), 32 * mm2("instances=1"));
}

TEST(Area, EachChannelCostsItsOwnBandwidth) {
  const Area area = area_with({"link.bandwidth=10 GB/s", "link.output_bandwidth=5 GB/s", "off_chip.flash.holds=weights",
                               "off_chip.flash.bandwidth=2 GB/s"});
  EXPECT_DOUBLE_EQ(area.channels[0].mm2, 3);
  EXPECT_DOUBLE_EQ(area.channels[1].mm2, 0.6);
  EXPECT_DOUBLE_EQ(area.channels[2].mm2, 0);
  EXPECT_DOUBLE_EQ(area.channels[0].leakage_watts, 2.5e-3);
}

TEST(Area, LogicAndMemoryLeakAtTheirOwnRates) {
  const Area area = area_with({"technology.logic_leakage=1 W", "technology.sram_leakage=1 mW", "link.bandwidth=0"});
  EXPECT_DOUBLE_EQ(area.total().leakage_watts,
                   area.arithmetic.mm2 + area.registers.mm2 + (area.memories[0].mm2 + area.memories[1].mm2) / 1000);
}

}  // namespace
}  // namespace ledge::test
