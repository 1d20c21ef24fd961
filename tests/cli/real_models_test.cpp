#include <random>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::real_models_test {
namespace {

/// The source models in a folder of the evidence, in a fixed order.
std::vector<std::string> models_in(std::string_view folder) {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(test::shared_dir() / folder)) {
    const std::string name = entry.path().lexically_relative(test::shared_dir()).string();
    const bool model = name.ends_with(".tflite") || name.ends_with(".tflite.xz") || name.ends_with(".onnx");
    if (model && name.find("_edgetpu.") == std::string::npos) found.push_back(name);
  }
  std::ranges::sort(found);
  return found;
}

TEST(RealModels, EachGivesAReport) {
  LEDGE_NEEDS_SHARED();
  for (const char* folder : {"coral/corpus", "models/zoo", "models/cases"}) {
    const std::vector<std::string> models = models_in(folder);
    EXPECT_GT(models.size(), 10);
    for (const std::string& name : models) {
      const test::Outcome outcome = test::ledge({"estimate", test::shared_file(name)});
      EXPECT_EQ(outcome.status, 0) << name << ": " << outcome.err;
    }
  }
}

TEST(RealModels, TruncationsAndFlipsGiveAResultOrAClearError) {
  LEDGE_NEEDS_SHARED();
  std::vector<std::string> models;
  for (const char* folder : {"models/resize", "models/cases", "models/onnx"})
    std::ranges::copy(models_in(folder), std::back_inserter(models));
  std::erase_if(models, [](const std::string& name) { return name.ends_with(".xz"); });
  std::mt19937 random(7);
  int results = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string& name = models[trial % models.size()];
    std::string bytes = test::read_bytes(test::shared_file(name));
    if (random() % 4 == 0) {
      bytes.resize(random() % bytes.size());
    } else {
      for (auto flips = 1 + random() % 8; flips > 0; --flips)
        bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    }
    const std::string path = test::write_scratch(name.ends_with(".onnx") ? "damaged.onnx" : "damaged.tflite", bytes);
    const test::Outcome outcome = test::ledge({"estimate", path, "--json"});
    results += outcome.status == 0 ? 1 : 0;
    EXPECT_TRUE(outcome.status == 0 || (outcome.status == 2 && outcome.err.find("damaged.") != std::string::npos))
        << "trial " << trial << " of " << name << ": " << outcome.err;
  }
  EXPECT_GT(results, 200);
  EXPECT_LT(results, 1800);
}

TEST(BadSizes, GetOneMessageAndStatus2) {
  for (const char* size : {"0", "-4", "abc", "99999999999999999999", "2000000000"}) {
    const test::Outcome outcome = test::ledge({"estimate", "small_cnn", std::string("--size=") + size});
    EXPECT_EQ(outcome.status, 2) << size;
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
}

}  // namespace
}  // namespace ledge::real_models_test
