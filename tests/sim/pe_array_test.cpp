#include "sim/pe_array.hpp"

#include <random>

#include "tests/files.hpp"

namespace ledge {
namespace {

using test::refuses;
using testing::HasSubstr;

class EachDataflow : public testing::TestWithParam<Dataflow> {};

TEST_P(EachDataflow, MultipliesByHand) {
  const std::vector<std::int8_t> inputs{1, 2, 3, -4, 5, -128};
  const std::vector<std::int8_t> weights{1, 0, 2, -1, 3, -128};
  const PeRun run = run_pe_array({.rows = 2, .columns = 2, .dataflow = GetParam()}, {2, 3, 2}, inputs, weights);
  EXPECT_THAT(run.outputs, testing::ElementsAre(14, -386, -378, 16379));
  EXPECT_EQ(run.cycles, GetParam() == Dataflow::output_stationary ? 5 : 12);
}

TEST_P(EachDataflow, TakesTheCyclesOfTheFormulaAndEqualsEigen) {
  std::mt19937 random(7);
  const auto up_to = [&random](std::int64_t most) { return 1 + static_cast<std::int64_t>(random()) % most; };
  for (int trial = 0; trial < 60; ++trial) {
    const Array array{.rows = up_to(8), .columns = up_to(8), .dataflow = GetParam()};
    const PeCheck check = check_pe_array(array, {up_to(20), up_to(20), up_to(20)});
    EXPECT_EQ(check.clocked_cycles, check.formula_cycles) << "trial " << trial;
    EXPECT_EQ(check.wrong_outputs, 0) << "trial " << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(PeArray, EachDataflow,
                         testing::Values(Dataflow::weight_stationary, Dataflow::output_stationary,
                                         Dataflow::input_stationary));

TEST(PeArray, WritesEveryRegisterToTheVcd) {
  const std::string path = test::scratch_path("array.vcd");
  const PeCheck check = check_pe_array({.rows = 2, .columns = 3}, {4, 2, 3}, path);
  const std::string vcd = test::read_bytes(path);
  EXPECT_THAT(vcd, HasSubstr("pe_1_2"));
  EXPECT_THAT(vcd, HasSubstr(fmt::format("\n#{}\n", 2 * check.clocked_cycles - 1)));
  EXPECT_FALSE(std::filesystem::exists(path + ".partial.vcd"));
}

TEST(PeArray, RefusesWhatItCannotRun) {
  EXPECT_THAT([] { check_pe_array({.kind = ArrayKind::dot_product}, {}); }, refuses("systolic"));
  EXPECT_THAT([] { check_pe_array({.rows = 256, .columns = 256}, {}); }, refuses("at most 4096"));
  EXPECT_THAT([] { check_pe_array({}, {1'000'000, 1000, 1000}); }, refuses("PE-cycles"));
  EXPECT_THAT([] { check_pe_array({}, {}, test::scratch_path("absent/a.vcd")); }, refuses("cannot be written"));
}

}  // namespace
}  // namespace ledge
