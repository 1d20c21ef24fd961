#include <limits>

#include "support/shape.hpp"
#include "support/units.hpp"
#include "tests/files.hpp"

namespace ledge {
namespace {

using test::refuses;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

TEST(Checked, ComputesUpToTheLargestInteger) {
  EXPECT_EQ(checked_add(kLargest - 1, 1), kLargest);
  EXPECT_EQ(checked_mul(kLargest / 7, 7), kLargest);
  EXPECT_EQ(checked_mul(-3, 1LL << 40, 2), -(6LL << 40));
  EXPECT_EQ(checked_mul(0, kLargest), 0);
  EXPECT_EQ(ceil_div(kLargest, 2), 1LL << 62);
  EXPECT_EQ(round_up(114, 4), 116);
  EXPECT_EQ(checked_round(2.5), 3);
}

TEST(Checked, RefusesOverflow) {
  EXPECT_THAT([] { checked_add(kLargest, 1); }, refuses("overflows"));
  EXPECT_THAT([] { checked_add(-kLargest, -2); }, refuses("overflows"));
  EXPECT_THAT([] { checked_mul(1LL << 32, 1LL << 31); }, refuses("overflows"));
  EXPECT_THAT([] { checked_mul(-(1LL << 32), 1LL << 32); }, refuses("overflows"));
  EXPECT_THAT([] { round_up(kLargest, 4); }, refuses("overflows"));
  EXPECT_THAT([] { checked_round(1e19); }, refuses("overflows"));
}

TEST(Shape, ReadsTheWaysPeopleWriteOne) {
  for (const char* text : {"1x224x200x3", "1X224X200X3", "[1, 224, 200, 3]", "(1,224,200,3)", "1 × 224 × 200 × 3"}) {
    EXPECT_EQ(to_string(parse_shape(text)), "1x224x200x3") << text;
  }
}

TEST(Shape, RefusesWhatIsNoShape) {
  for (const char* text : {"", "1x0x3", "1x-4", "1xx3", "1x2.5", "1x99999999999"}) {
    EXPECT_THAT([&] { parse_shape(text); }, refuses("is not a shape")) << text;
  }
  EXPECT_THAT([] { parse_shape("1x1x1x1x1x1x1x1x1"); }, refuses("more than 8 dimensions"));
}

TEST(Units, ReadsQuantitiesInAnyCaseAndSpacing) {
  EXPECT_EQ(parse_quantity("8 MiB", Unit::bytes), 8 << 20);
  EXPECT_EQ(parse_quantity("8mib", Unit::bytes), 8 << 20);
  EXPECT_EQ(parse_quantity("8 MB", Unit::bytes), 8e6);
  EXPECT_EQ(parse_quantity("196_608", Unit::bytes), 196608);
  EXPECT_EQ(parse_quantity("500MHZ", Unit::hertz), 5e8);
  EXPECT_EQ(parse_quantity("5 Gbit/s", Unit::bytes_per_second), 625e6);
  EXPECT_DOUBLE_EQ(parse_quantity("80 ns", Unit::seconds), 8e-8);
  EXPECT_DOUBLE_EQ(parse_quantity("20%", Unit::none), 0.2);
}

TEST(Units, NamesTheCauseOfAnAmbiguousQuantity) {
  EXPECT_THAT([] { parse_quantity("500", Unit::hertz); }, refuses("needs one of these units", "MHz"));
  EXPECT_THAT([] { parse_quantity("12,8 GB/s", Unit::bytes_per_second); }, refuses("without commas"));
  EXPECT_THAT([] { parse_quantity("5 Gb/s", Unit::bytes_per_second); }, refuses("bits or bytes"));
  EXPECT_THAT([] { parse_quantity("-1 B", Unit::bytes); }, refuses("zero or more"));
}

TEST(Units, PrintsForPeople) {
  EXPECT_EQ(format_quantity(196608, Unit::bytes), "192 KiB");
  EXPECT_EQ(format_quantity(8'100'001, Unit::bytes), "8100001 B");
  EXPECT_EQ(format_quantity(4.6e-4, Unit::seconds), "460 us");
  EXPECT_EQ(format_bytes(476'099), "464.94 KiB");
  EXPECT_EQ(format_count(-123'456'789), "-123,456,789");
  EXPECT_EQ(format_time(2'414'000), "2.41 ms");
  EXPECT_EQ(format_time(999'900), "1.00 ms");
}

}  // namespace
}  // namespace ledge
