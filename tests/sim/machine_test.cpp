// The chip's units, each by itself and all together.
#include "analysis/evaluation.hpp"
#include "program/commands/stream.hpp"
#include "sim/machine/line_cache.hpp"
#include "sim/machine/rows.hpp"
#include "sim/machine/run_alone.hpp"
#include "sim/machine/sram.hpp"
#include "sim/run_watch.hpp"
#include "tests/compiler/hierarchy.hpp"
#include "tests/files.hpp"

namespace ledge::test::machine_test {

using namespace machine;
using testing::ElementsAre;

Cycles cycles_on(Engine engine, const Model& model, const Hardware& hardware) {
  return evaluate(model, {}, hardware, {.engine = engine}).estimate.total_cycles();
}

TEST(Banks, ServeNeighbouringWordsTogetherAndOneBankInTurn) {
  Sram sram({.banks = 4, .ports = 1, .port_bytes = 8}, 1e9);
  EXPECT_EQ(sram.access(0, 32, 0), 1);
  EXPECT_EQ(sram.access(0, 8, 10), 11);
  EXPECT_EQ(sram.access(8, 8, 10), 11);
  EXPECT_EQ(sram.access(32, 8, 10), 12);
}

TEST(Cache, HoldsWhatFitsButNotLinesOfOneSet) {
  const auto hits_of_second_pass = [](std::int64_t pitch) {
    LineCache cache(64 * 64, 64);
    int hits = 0;
    for (int i = 0; i < 128; ++i) hits += cache.touch(i % 64 * pitch) ? 1 : 0;
    return hits;
  };
  EXPECT_EQ(hits_of_second_pass(1), 64);
  EXPECT_LT(hits_of_second_pass(8), 8);
}

TEST(Rows, JoinWhereTheyTouchUnlessTheDmaMovesPixels) {
  const std::array blocks{machine::Block{80, 8, {{{4, 8}, {1, 32}, {3, 32}, {2, 800}}}}};
  const auto rows_of = [&](bool within_pixels) {
    std::vector<Bytes> found;
    for (RowCursor rows(blocks, within_pixels); !rows.done(); rows.next())
      found.insert(found.end(), {rows.row().address(), rows.row().bytes()});
    return found;
  };
  EXPECT_THAT(rows_of(false), ElementsAre(10, 12, 110, 12));
  EXPECT_THAT(rows_of(true), ElementsAre(10, 4, 14, 4, 18, 4, 110, 4, 114, 4, 118, 4));
}

TEST(Rows, OfHalfBytesLeaveTheirNeighboursAlone) {
  RowPacker packer;
  std::array<std::byte, 1> written{};
  for (const auto& [first_bit, value] : {std::pair{0, 0x3}, std::pair{4, 0xa}}) {
    const Command store{.blocks = {{first_bit, 4}}};
    packer.elements(store)[0] = static_cast<std::byte>(value);
    written = {};
    packer.unpack({store.blocks, false}, written);
  }
  EXPECT_EQ(written[0], std::byte{0xa3});
}

TEST(Machine, KeepsTheSameTimeWithoutSystemC) {
  struct NoData : DataPath {
    void begin(const Command& /*command*/, Cycles /*now*/, std::span<std::byte> /*elements*/) override {}
    void end(const Command& /*command*/, Cycles /*now*/, std::span<const std::byte> /*elements*/) override {}
  } data;
  const Model model = load_model("small_cnn");
  for (const char* preset : {"systolic-32x32", "gemmini-firesim", "nvdla"}) {
    const Hardware hardware = load_hardware(preset);
    const Evaluation evaluation = evaluate(model, {}, hardware, {.engine = Engine::systemc});
    CommandStream stream(evaluation.program, hardware);
    std::vector<std::byte> off_chip(stream.off_chip_bytes());
    const Cycles alone = run_alone(evaluation.program, hardware, stream.source(), data, off_chip);
    EXPECT_NEAR(alone, evaluation.estimate.total_cycles(), 0.005 * alone) << preset;
  }
}

TEST(Machine, IsNoFasterThanAnyLevelOfMemoryAllows) {
  const Model model = parse_model("x.yaml", "input: 1x12x12x8\nlayers: [{op: conv, filters: 12, kernel: 3}]");
  Dice dice(14);
  std::vector<double> gaps;
  for (int trial = 0; trial < 60; ++trial) {
    const Hardware hardware = hierarchy(dice, dice.roll(1, 2), trial % 2 == 0);
    Evaluation formula;
    try {
      formula = evaluate(model, {}, hardware);
    } catch (const InputError&) {
      continue;  // Nothing fits.
    }
    const auto events = real(cycles_on(Engine::systemc, model, hardware));
    EXPECT_GE(events, 0.9 * real(formula.estimate.layers[0].bound.cycles)) << trial;
    gaps.push_back(std::abs(events / real(formula.estimate.total_cycles()) - 1));
  }
  ASSERT_GT(gaps.size(), 30);
  std::ranges::sort(gaps);
  // The formula lets a slow memory work while a single buffer waits for the link, and the chip does not.
  EXPECT_LT(gaps[gaps.size() / 2], 0.08);
}

TEST(Machine, AgreesWithTheFormulasOnEveryArrayPreset) {
  const Model model = load_model("mobilenet_v2");
  for (const char* preset :
       {"systolic-32x32", "tpu-v1", "tpu-v6e", "gemmini-firesim", "nvdla", "eyeriss", "ethos-u55"}) {
    const Hardware hardware = load_hardware(preset);
    const Cycles formula = cycles_on(Engine::analytic, model, hardware);
    EXPECT_NEAR(cycles_on(Engine::systemc, model, hardware), formula, 0.05 * formula) << preset;
  }
}

TEST(Machine, FindsTheLastLayersOutputInAColdCache) {
  const Model model = load_model("small_cnn");
  const Hardware cold = load_hardware("gemmini-firesim", std::array{parse_setting("system_cache.warm=false")});
  EXPECT_LT(cycles_on(Engine::systemc, model, cold), 0.9 * cycles_on(Engine::analytic, model, cold));
}

TEST(Watch, SeesTheTilesGoByAndStopsARun) {
  const Model model = load_model("small_cnn");
  const Hardware hardware = load_hardware("gemmini");
  std::vector<double> shares;
  std::size_t patience = SIZE_MAX;
  const RunWatch watch([&] { return shares.size() >= patience; },
                       [&](std::int64_t done, std::int64_t total) { shares.push_back(real(done) / real(total)); });
  const Cycles cycles = cycles_on(Engine::systemc, model, hardware);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_NEAR(shares[shares.size() / 2], 0.5, 0.2);
  EXPECT_EQ(shares.back(), 1);

  shares.clear();
  patience = 10;
  EXPECT_THROW(cycles_on(Engine::systemc, model, hardware), Interrupted);
  EXPECT_LE(shares.size(), 11);
  patience = SIZE_MAX;
  EXPECT_EQ(cycles_on(Engine::systemc, model, hardware), cycles);
}

}  // namespace ledge::test::machine_test
