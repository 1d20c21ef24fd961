// Every command passes on the warnings about keys and flags that have no effect.
#include <algorithm>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::idle_keys_test {
namespace {

using testing::HasSubstr;

TEST(IdleKeys, ASweptValueWarnsOnce) {
  const test::Outcome outcome = test::ledge({"sweep", "small_cnn", "-c", "gemmini", "--set", "array.rows=8,16", "--set",
                                             "technology.bank_area=0,1mm2,2mm2", "--width", "64:65"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("technology.bank_area has no effect"));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
}

TEST(IdleKeys, ASweepJudgesAKeyBesideItsOtherSettings) {
  const test::Outcome outcome =
      test::ledge({"sweep", "small_cnn", "-c", "gemmini", "--set", "memories.scratchpad.banks=1,2", "--set",
                   "memories.scratchpad.port_width=4,8"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace ledge::idle_keys_test
