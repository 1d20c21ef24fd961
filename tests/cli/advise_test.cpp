#include "tests/cli/advice.hpp"

namespace ledge::test::advise_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsSupersetOf;

std::string case_file(std::string_view name) { return shared_file(fmt::format("models/cases/{}", name)); }

TEST(Advise, FindsTheFixForAFlattenOf114Channels) {
  LEDGE_NEEDS_SHARED();
  const std::string model = shared_file("coral/corpus/flatten_cnn/model_size_channel82.tflite.xz");
  const Json advice = run_json({"advise", model});
  EXPECT_NEAR(where(advice["baseline"]["layers"], "op", "RESHAPE")["bytes"]["cached_parameters"].get<double>(), 2.13e6,
              0.3e6);
  const Json pad = change(advice, "pad_channels");
  EXPECT_EQ(pad["to"], 116);
  EXPECT_EQ(pad["retraining"], false);
  EXPECT_LT(pad["bytes"]["compiled_file"], 600'000);
  EXPECT_EQ(change(advice, "pool_before_flatten")["retraining"], true);
  EXPECT_THAT(ledge({"advise", model}).out,
              AllOf(HasSubstr("RESHAPE 'sequential_1/flatten_1/Reshape'"), HasSubstr("114 to 116")));
}

TEST(Advise, TheLargestSizeIsWithinTheBudgetAndNoLargerOneIs) {
  const Json sizes = run_json({"advise", "mobilenet_v2", "--size", "32:400", "--max-latency", "3ms"})["sizes"];
  const int largest = sizes["largest"]["extent"];
  const auto status_at = [](int size) {
    return ledge({"estimate", "mobilenet_v2", "--size", std::to_string(size), "--max-latency", "3ms"}).status;
  };
  ASSERT_LT(largest, 400);
  EXPECT_EQ(status_at(largest), 0);
  for (int size = largest + 1; size <= 400; size += 7) EXPECT_EQ(status_at(size), 1) << size;
  const Outcome none = ledge({"advise", "mobilenet_v2", "--size", "32:64", "--max-file", "1KiB"});
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.out, HasSubstr("No size from 32 to 64 is within the budget"));
}

TEST(Advise, MovesToTheNearestSizeThatWorks) {
  EXPECT_EQ(run_json({"advise", "unet", "--near", "101"})["baseline"]["inputs"][0]["shape"][2], 104);
}

TEST(Advise, TheEndOfARangeIsNotBestJustForBeingLast) {
  const Json sizes = run_json({"advise", question("one_channel"), "--width", "790:803", "--near", "802"})["sizes"];
  EXPECT_EQ(sizes["best_near"].back()["extent"], 800);
}

TEST(Advise, QuotesNamesForTheShell) {
  const std::string model = write_scratch("names.yaml",
                                          "input: 1x26x26x3\nlayers:\n  - {op: conv, filters: 30, name: \"it's;$x\"}\n"
                                          "  - {op: flatten}\n  - {op: dense, units: 2}\n");
  EXPECT_EQ(change(run_json({"advise", model}), "cut")["command"],
            R"(edgetpu_compiler -s -i 'it'\''s;$x' names.tflite)");
}

TEST(Advise, RefusesFlagsThatDoNotFit) {
  const auto refusal = [](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "advise");
    const Outcome outcome = ledge(arguments);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(refusal({"small_cnn", "--width", "8:16", "--height", "8:16"}), HasSubstr("varies one of"));
  EXPECT_THAT(refusal({"small_cnn", "--width", "1:2000000"}), HasSubstr("at most 100,000"));
  EXPECT_THAT(refusal({"small_cnn", "unet", "--rates", "30"}), HasSubstr("each of the 2 models"));
  EXPECT_THAT(refusal({"small_cnn", "--near", "0"}), HasSubstr("--near 0"));
  EXPECT_THAT(refusal({"small_cnn", "--size", "8:16", "--width", "9"}), HasSubstr("--size sets both"));
}

TEST(Advise, CombinesChangesThatGainLittleAlone) {
  const std::string model =
      write_scratch("two_faults.yaml",
                    "input: 1x64x64x32\nlayers:\n  - {op: hard_swish}\n"
                    "  - {op: transposed_conv, filters: 64, kernel: 2, stride: 2, version: 4}\n"
                    "  - {op: conv, filters: 128, kernel: 3}\n  - {op: max_pool, kernel: 8, stride: 8}\n");
  const Json advice = run_json({"advise", model, "--size", "64:64"});
  EXPECT_THAT(column(advice["plan"]["changes"], "kind"), testing::ElementsAre("lower_version", "spell_out_activation"));
  EXPECT_EQ(advice["plan"]["compiles"], "likely");
  EXPECT_LT(steady_ms(advice["plan"]), steady_ms(change(advice, "lower_version")));
  EXPECT_THAT(column(advice["changes"], "kind"), testing::Not(testing::Contains("spell_out_activation")));
}

TEST(Advise, OffersNothingThatIsSlower) {
  LEDGE_NEEDS_SHARED();
  EXPECT_THAT(ledge({"advise", case_file("deeplabv3_mnv2_dm10_100.tflite.xz")}).out, HasSubstr("Leave it as it is"));
}

TEST(Advise, ABudgetComesWithItsClockAndItsBand) {
  const std::vector<std::string> line{"advise", "mobilenet_v2", "--size", "32:400:8", "--max-latency", "3ms"};
  EXPECT_THAT(ledge(line).out, AllOf(HasSubstr("at a clock of 500 MHz"), HasSubstr("25%"), HasSubstr("250 MHz")));
  const Json budget = run_json(line)["budget"];
  const auto largest = [&line](const char* limit, const char* clock) {
    return run_json(
        {line[0], line[1], line[2], line[3], line[4], limit, "--clock", clock})["sizes"]["largest"]["extent"];
  };
  EXPECT_EQ(budget["largest_at_default_clock"], largest("3ms", "std"));
  EXPECT_EQ(budget["largest_sure"], largest("2.4ms", "max"));
}

TEST(Advise, PricesADetectorWithoutItsDecoding) {
  LEDGE_NEEDS_SHARED();
  const std::string yolo = shared_file("coral/corpus/yolo_anchor_free/yolov8n_320x320.tflite.xz");
  const Json advice = run_json({"advise", yolo, "--size", "320:320"});
  const Json cut = change(advice, "cut_head");
  EXPECT_EQ(cut["layers"].size(), 6);  // Boxes and classes, at three scales.
  EXPECT_LT(steady_ms(cut), steady_ms(advice["baseline"]));
}

TEST(Diagnosis, BlamesTheBatchOnlyWhereThereIsOne) {
  EXPECT_THAT(ledge({"advise", question("dilated")}).out, testing::Not(HasSubstr("batch of 1")));
  EXPECT_THAT(ledge({"advise", question("convolutions"), "--batch", "4", "--size", "32"}).out, HasSubstr("batch of 1"));
  LEDGE_NEEDS_SHARED();
  EXPECT_THAT(ledge({"advise", case_file("upsample_add_batch1.tflite")}).out, testing::Not(HasSubstr(" batch")));
}

TEST(Diagnosis, MaskRcnnFitsOneScreenWithTheFatalCauseFirst) {
  LEDGE_NEEDS_SHARED();
  const std::string text = ledge({"advise", case_file("mask_rcnn.tflite")}).out;
  EXPECT_LE(std::ranges::count(text, '\n'), 24);
  EXPECT_THAT(text.substr(text.find('\n') + 1),
              testing::StartsWith("Expected not to compile:\n  - NON_MAX_SUPPRESSION_V4"));
}

TEST(Diagnosis, DeepLabSaysWhatStaysOnTheHostAndAtWhichSizes) {
  LEDGE_NEEDS_SHARED();
  for (const char* name : {"deeplabv3_mnv2_dm05_100.tflite.xz", "deeplabv3_mnv2_dm10_100.tflite.xz"}) {
    const Json advice = run_json({"advise", case_file(name)});
    const Json resize = where(advice["blockers"], "op", "RESIZE_BILINEAR");
    EXPECT_EQ(resize["rule"], "resize_limit");
    EXPECT_GT(resize["host_ms"], 0);
    EXPECT_EQ(where(advice["blockers"], "op", "ARG_MAX")["rule"], "unsupported_operator");
    const Json limited = where(advice["sizes"]["runs"], "rule", "resize_limit");
    EXPECT_LE(limited["first"], 100);
    EXPECT_LT(advice["sizes"]["runs"][0]["host_operators"], limited["host_operators"]);
  }
}

TEST(Diagnosis, MaskRcnnListsEveryBlockerAndThePartThatCouldRun) {
  LEDGE_NEEDS_SHARED();
  const Json advice = run_json({"advise", case_file("mask_rcnn.tflite")});
  EXPECT_THAT(column(advice["blockers"], "rule"),
              IsSupersetOf({"control_flow", "dynamic_shape", "flex_operator", "not_quantized"}));
  EXPECT_THAT(column(advice["blockers"], "op"), IsSupersetOf({"NON_MAX_SUPPRESSION_V4", "WHERE", "GATHER_ND"}));
  EXPECT_EQ(advice["baseline"]["compiles"], "fails");
  EXPECT_GT(advice["largest_part"]["macs"].get<double>(), 0.9 * advice["baseline"]["macs"].get<double>());
  EXPECT_THAT(advice["largest_part"]["cut"], testing::Contains("Reshape_1"));
  EXPECT_THAT(ledge({"advise", case_file("mask_rcnn.tflite")}).out,
              HasSubstr("Export this part as a model of its own"));
}

TEST(Diagnosis, AFrozenGraphGetsItsConversion) {
  const Outcome outcome = ledge({"advise", write_scratch("frozen.pb", "\n\x05graph")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("SELECT_TF_OPS"));
}

TEST(Diagnosis, UpsamplingIntoAddHasRightShapesInEveryForm) {
  LEDGE_NEEDS_SHARED();
  for (const std::string form :
       {"upsample_add_batch1", "upsample_add_batch_none", "resize_add_batch1", "resize_add_batch_none"}) {
    SCOPED_TRACE(form);
    const Json advice = run_json({"advise", case_file(form + ".tflite"), "--size", "12"});
    const bool tiled = form.starts_with("upsample");
    EXPECT_EQ(advice["baseline"]["outputs"][0]["shape"], Json({1, 12, 12, 16}));
    EXPECT_EQ(advice["notes"][0]["kind"], tiled ? "tiled_upsampling" : "resize_into_add");
    EXPECT_THAT(advice["notes"][0]["message"], HasSubstr(tiled ? "on the host" : "on the accelerator"));
    EXPECT_EQ(advice["notes"].back()["kind"] == "open_batch", form.ends_with("none"));
    const Json fixed = run_json({"fix", case_file(form + ".tflite"), "--size", "12", "--only", "resize_for_tiles", "-o",
                                 scratch_path(form + "_fixed.tflite")});
    EXPECT_EQ(fixed["after"]["operators"], Json({{"accelerator", 3}, {"host", 0}}));
  }
}

TEST(Diagnosis, MobileNetV3IsEstimatedAsInt8AndReportedAsFloat) {
  LEDGE_NEEDS_SHARED();
  const Json int8 = run_json({"advise", case_file("mobilenet_v3_uint8_io.tflite")});
  EXPECT_EQ(where(int8["baseline"]["decisions"], "rule", "shape_folding")["assumed"], true);
  EXPECT_THAT(column(int8["blockers"], "op"), testing::ElementsAre("HARD_SWISH"));
  EXPECT_EQ(change(int8, "spell_out_activation")["operators"]["host"], 0);

  const std::string floats = case_file("mobilenet_v3_float32.tflite");
  const Json advice = run_json({"advise", floats});
  EXPECT_EQ(advice["baseline"]["operators"]["accelerator"], 0);
  EXPECT_EQ(advice["blockers"][0]["rule"], "not_quantized");
  const Json assumed = run_json({"estimate", floats, "--assume-quantized"});
  EXPECT_EQ(change(advice, "quantize")["cycles"], assumed["cycles"]);
  EXPECT_NEAR(steady_ms(assumed), steady_ms(int8["baseline"]), 0.1 * steady_ms(assumed));
}

}  // namespace
}  // namespace ledge::test::advise_test
