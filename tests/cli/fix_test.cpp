#include <stored_file_generated.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "tests/cli/advice.hpp"

namespace ledge::test::fix_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
namespace file = stored_file;

constexpr int kPixels = 26 * 26;
constexpr int kChannels = 30;
constexpr std::string_view kOutside = "stored outside the tables";

std::string little_endian(std::size_t value) {
  return {static_cast<char>(value), static_cast<char>(value >> 8), static_cast<char>(value >> 16), 0};
}

/// TANH, RESHAPE of 30 channels and FULLY_CONNECTED, with all that a file may hold besides.
std::string flatten_tables(std::size_t outside_at) {
  flatbuffers::FlatBufferBuilder b;
  const auto list = [&b]<typename Item>(std::initializer_list<Item> items) {
    return b.CreateVector(std::vector(items));
  };
  const auto tensor = [&](const char* name, const std::vector<int>& shape, int buffer = 0) {
    const auto quantization = file::CreateQuantization(b, {}, {}, list({0.5F}), list({std::int64_t{7}}));
    return file::CreateTensorDirect(b, &shape, 3, buffer, name, quantization);  // uint8.
  };
  std::vector<std::uint8_t> weights(std::size_t{2} * kPixels * kChannels);
  std::iota(weights.begin(), weights.end(), 0);
  const auto buffers = list({file::CreateBuffer(b), file::CreateBufferDirect(b, &weights),
                             file::CreateBuffer(b, {}, outside_at, kOutside.size())});
  const auto target = file::CreateReshapeOptions(b, list({1, kPixels * kChannels}));
  const auto relu6 = file::CreateArithmeticOptions(b, 3);
  const auto main = file::CreateSubGraph(
      b,
      list({tensor("unused", {1}), tensor("image", {1, 26, 26, kChannels}), tensor("flat", {1, kPixels * kChannels}),
            tensor("weights", {2, kPixels * kChannels}, 1), tensor("scores", {1, 2}),
            tensor("map", {1, 26, 26, kChannels})}),
      list({1}), list({4}),
      list({file::CreateOperator(b, 3, list({1}), list({5})),
            file::CreateOperator(b, 1, list({5}), list({2}), 17, target.o),
            file::CreateOperator(b, 2, list({2, 3, -1}), list({4}), 8, relu6.o)}));
  const auto other = file::CreateSubGraph(b, list({tensor("a", {1}), tensor("b", {1})}), list({0}), list({1}),
                                          list({file::CreateOperator(b, 3, list({0}), list({1}))}));
  const auto codes = list({file::CreateOperatorCode(b, 127, {}, 1, 150), file::CreateOperatorCode(b, 22),
                           file::CreateOperatorCode(b, 9), file::CreateOperatorCode(b, 28)});
  const auto signature = file::CreateSignature(b, list({file::CreateNamedTensorDirect(b, "in", 1)}),
                                               list({file::CreateNamedTensorDirect(b, "out", 4)}));
  const flatbuffers::Offset<file::Kept> metadata = file::CreateNamedTensorDirect(b, "note", 2).o;
  file::FinishModelBuffer(b, file::CreateModel(b, 3, codes, list({main, other}), b.CreateString("mine"), buffers, {},
                                               list({metadata}), list({signature})));
  return {reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize()};
}

/// Ends in the outline of a zip archive: one member, its entry in the directory, and the last record.
std::string flatten_file() {
  std::string bytes = flatten_tables(flatten_tables(2).size()) + std::string(kOutside);
  const std::size_t member = bytes.size();
  bytes += "PK\3\4";
  const std::size_t directory = bytes.size();
  bytes += "PK\1\2" + std::string(38, 0) + little_endian(member);
  return bytes + "PK\5\6" + std::string(8, 0) + little_endian(46) + little_endian(directory) + std::string(2, 0);
}

std::string fresh_output() {
  std::string path = scratch_path("fixed.tflite");
  std::filesystem::remove(path);
  return path;
}

Json fix(const std::string& model, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"fix", model, "-o", fresh_output()});
  return run_json(flags);
}

std::string refusal(std::vector<std::string> arguments) {
  const std::string output = fresh_output();
  arguments.insert(arguments.begin(), {"fix", "-o", output});
  const Outcome outcome = ledge(arguments);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_FALSE(std::filesystem::exists(output));
  return outcome.err;
}

TEST(Fix, PadsTheWeightsAndCarriesTheRestOver) {
  const Json report = fix(write_scratch("flatten.tflite", flatten_file()), {"--only", "pad_channels"});
  ASSERT_THAT(column(report["changes"], "kind"), ElementsAre("pad_channels"));
  const std::string bytes = read_bytes(scratch_path("fixed.tflite"));
  const file::Model& model = *file::GetModel(bytes.data());
  const file::SubGraph& main = *model.subgraphs()->Get(0);
  const file::Operator& dense = *main.operators()->Get(3);

  const auto& weights = *model.buffers()->Get(main.tensors()->Get(dense.inputs()->Get(1))->buffer())->data();
  ASSERT_EQ(weights.size(), 2 * kPixels * 32);
  for (unsigned i = 0; i < weights.size(); ++i)
    ASSERT_EQ(weights[i], i % 32 < kChannels ? (i / 32 * kChannels + i % 32) % 256 : 7) << i;
  EXPECT_EQ(reinterpret_cast<const file::ArithmeticOptions*>(dense.options())->activation(), 3);

  EXPECT_EQ(model.description()->str(), "mine");
  EXPECT_EQ(main.tensors()->Get(model.signatures()->Get(0)->outputs()->Get(0)->tensor())->name()->str(), "scores");
  const auto* note = reinterpret_cast<const file::NamedTensor*>(model.metadata()->Get(0));
  EXPECT_EQ(bytes.substr(model.buffers()->Get(note->tensor())->offset(), kOutside.size()), kOutside);
  const auto other_code = model.subgraphs()->Get(1)->operators()->Get(0)->opcode_index();
  EXPECT_EQ(model.operator_codes()->Get(other_code)->code(), 28);
  for (const file::OperatorCode* code : *model.operator_codes()) EXPECT_NE(code->code(), 150);
  EXPECT_EQ(bytes.substr(bytes.size() - 6, 4), little_endian(bytes.rfind("PK\1\2")));
  EXPECT_EQ(bytes.substr(bytes.size() - 26, 4), little_endian(bytes.rfind("PK\3\4")));
}

TEST(Fix, CopiesAModelThatNothingHelps) {
  const std::string model = write_scratch("flatten.tflite", flatten_file());
  EXPECT_THAT(ledge({"fix", model, "--skip", "pad_channels", "-o", fresh_output()}).out,
              AllOf(HasSubstr("unchanged"), HasSubstr("predicted"), HasSubstr("edgetpu_compiler -s")));
  EXPECT_EQ(read_bytes(scratch_path("fixed.tflite")), flatten_file());
}

TEST(Fix, RefusesWhatItCannotWrite) {
  const std::string model = write_scratch("flatten.tflite", flatten_file());
  EXPECT_THAT(refusal({model, "--size", "28"}), AllOf(HasSubstr("'scores'"), HasSubstr("needs new weights")));
  EXPECT_THAT(refusal({"small_cnn"}), HasSubstr("rewrites a .tflite"));
  EXPECT_THAT(refusal({model, "--only", "swap_for_relu"}), HasSubstr("choose from"));
  EXPECT_THAT(refusal({model, "--only", "pad_channels", "--skip", "fix_shapes"}), HasSubstr("not both"));
  EXPECT_THAT(ledge({"fix", model}).err, HasSubstr("-o"));
  EXPECT_EQ(ledge({"fix", model, "-o", model}).status, 2);
  EXPECT_EQ(read_bytes(model), flatten_file());
}

TEST(Fix, DamagedTablesGiveAFileOrAClearError) {
  const std::string whole = flatten_file();
  // The weights, which fill the middle, are of no interest.
  for (std::size_t at = 0; at < 900; at += 7) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ 1 << at % 8);
    const Outcome outcome =
        ledge({"fix", write_scratch("damaged.tflite", bytes), "--only", "pad_channels", "-o", fresh_output()});
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 2)) << at << ": " << outcome.err;
  }
}

TEST(Fix, DeepLabIsThreeTimesAsFastAsAdvised) {
  LEDGE_NEEDS_SHARED();
  const std::string model = shared_file("models/cases/deeplabv3_mnv2_dm05_513.tflite.xz");
  const Json report = fix(model);
  EXPECT_GT(steady_ms(report["before"]), 100);
  EXPECT_LT(steady_ms(report["after"]), 35);
  const Json advice = run_json({"advise", model, "--size", "513:513"});
  EXPECT_EQ(advice["plan"]["changes"], report["changes"]);
  EXPECT_EQ(steady_ms(advice["plan"]), steady_ms(report["after"]));
  EXPECT_THAT(advice["plan"]["commands"][0], testing::StartsWith("ledge fix "));
  EXPECT_EQ(change(advice, "nearest_for_bilinear")["retraining"], false);
  EXPECT_EQ(change(advice, "nearest_for_bilinear")["layers"].size(), 1);
}

TEST(Fix, RemovesWhatTheCompilerRejects) {
  LEDGE_NEEDS_SHARED();
  for (const char* name : {"gelu", "exp", "digits_conv"}) {
    const Json report = fix(shared_file(fmt::format("models/verdicts/{}.tflite.xz", name)));
    EXPECT_NE(report["before"]["compiles"], "likely") << name;
    EXPECT_EQ(report["after"]["compiles"], "likely") << name;
  }
}

TEST(Fix, AResizedFileHasTheShapesOfAnExport) {
  LEDGE_NEEDS_SHARED();
  std::istringstream cases(read_bytes(shared_dir() / "cases/shapes.jsonl"));
  int written = 0;
  for (std::string line; std::getline(cases, line);) {
    const Json each = Json::parse(line);
    if (!each["expect"].contains("outputs")) continue;
    SCOPED_TRACE(line);
    std::vector<std::string> arguments{"fix", shared_file(each["model"].get<std::string>()), "-o", fresh_output(),
                                       "--json"};
    for (const Json& argument : each["args"]) arguments.push_back(argument);
    const Outcome outcome = ledge(arguments);
    if (outcome.status != 0) {
      EXPECT_THAT(outcome.err, HasSubstr("needs new"));
      continue;
    }
    const Json after = Json::parse(outcome.out)["after"];
    Json shapes;
    for (const Json& output : after["outputs"]) shapes.push_back(output["shape"]);
    std::sort(shapes.begin(), shapes.end());  // As the cases list them.
    EXPECT_EQ(shapes, each["expect"]["outputs"]);
    ++written;
  }
  EXPECT_GT(written, 80);
}

TEST(Fix, EveryRealModelKeepsThePromiseAndIsNoWorse) {
  LEDGE_NEEDS_SHARED();
  const std::vector<std::string> verdicts{"likely", "at_risk", "fails"};
  const auto rank = [&](const Json& figures) {
    return std::pair{std::ranges::find(verdicts, figures["compiles"].get<std::string>()), steady_ms(figures)};
  };
  int changed = 0;
  for (const char* folder : {"coral/corpus", "models/cases"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_dir() / folder)) {
      const std::string name = entry.path().lexically_relative(shared_dir()).string();
      if (name.find(".tflite") == std::string::npos || name.find("_edgetpu.") != std::string::npos) continue;
      SCOPED_TRACE(name);
      const bool open = name.find("size_none") != std::string::npos;
      const Json report =
          fix(shared_file(name), open ? std::vector<std::string>{"--size", "32"} : std::vector<std::string>{});
      EXPECT_TRUE(report["after"] == run_json({"estimate", scratch_path("fixed.tflite")}));
      EXPECT_TRUE(rank(report["after"]) <= rank(report["before"]));
      changed += report["changes"].empty() ? 0 : 1;
    }
  }
  EXPECT_GT(changed, 10);
}

}  // namespace
}  // namespace ledge::test::fix_test
