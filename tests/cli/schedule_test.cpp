#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::schedule_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string product_model() {
  return write_scratch("product.yaml", "input: 128x64\nlayers: [{op: dense, name: mm, units: 96, bias: false}]");
}

Outcome schedule_of(const std::string& tiling) {
  const std::string mapping = write_scratch("product.map.yaml", "stages: [{layers: [mm], mm: " + tiling + "}]");
  return ledge({"schedule", product_model(), "-c", "systolic-32x32", "--mapping", mapping});
}

TEST(Schedule, PutsEachTransferInTheLoopThatIssuesIt) {
  const Outcome outcome =
      schedule_of("{tile: {rows: 32, filters: 48, channels: all}, order: [filters, rows], hold: []}");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(R"(
    buffer scratchpad[0:4096]: 2 tiles of inputs, 8-bit, 4.00 KiB
    buffer scratchpad[4096:10240]: 2 tiles of weights, 8-bit, 6.00 KiB
    buffer accumulator[0:12288]: 2 tiles of outputs, 32-bit, 12.00 KiB
    for filters in range(0, 96, 48):
      load weights, off chip -> scratchpad  # 6.00 KiB in 2 parts, rows of 48 B; beside the compute
      for rows in range(0, 128, 32):
        load inputs, off chip -> scratchpad  # 16.00 KiB in 8 parts; beside the compute
        on 32 array rows: 64 channels, in 2 folds
          on 32 array columns: 48 filters, in 2 folds
            stream 32 rows  # and 94 cycles to fill and drain
        store outputs, accumulator -> off chip  # 12.00 KiB in 8 parts, rows of 48 B; beside the compute
)"));
}

TEST(Schedule, ListsABrokenMappingAndSaysWhatIsWrong) {
  const Outcome outcome = schedule_of("{tile: {rows: 32}, count: {rows: 3}}");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("for rows in range(0, 128, 32):"));
  EXPECT_THAT(outcome.err, HasSubstr("uncovered"));
}

TEST(Schedule, ShowsTheCoralsBandsCacheAndSpills) {
  EXPECT_THAT(
      ledge({"schedule", "unet", "--size", "320"}).out,
      AllOf(HasSubstr("for band in range("), HasSubstr("parallel over 4 cores"), HasSubstr("kept between inferences"),
            HasSubstr("activations -> off chip"), HasSubstr("the array waits")));
}

TEST(Schedule, ShowsSwappedBuffersAndTheHostsSteps) {
  EXPECT_THAT(ledge({"schedule", "small_cnn", "-c", "systolic-32x32", "--set", "mapping=fixed_folds", "--set",
                     "memories.scratchpad.size=16KiB", "--set", "operators.SOFTMAX=false"})
                  .out,
              AllOf(HasSubstr("whenever the buffers swap"), HasSubstr("outside the counted cycles"),
                    HasSubstr("on the host:")));
}

}  // namespace
}  // namespace ledge::test::schedule_test
