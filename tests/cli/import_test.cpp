#include <nlohmann/json.hpp>
#include <random>

#include "support/text.hpp"
#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::import_test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Texts = std::vector<std::string>;

std::string seed(std::string_view form) {
  return read_bytes(source_dir() / fmt::format("tests/fuzz/seeds/timeloop_{}.yaml", form));
}

std::string edited(const std::string& text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(from));
  return replace_all(text, from, to);
}

std::string written(std::string_view name) { return scratch_path("imported") + '/' + std::string(name) + ".yaml"; }

/// Into an empty folder.
Outcome import_texts(const Texts& texts) {
  fs::remove_all(scratch_path("imported"));
  Texts words{"import", "timeloop", "-o", scratch_path("imported")};
  for (const std::string& text : texts)
    words.push_back(write_scratch(fmt::format("in{}.yaml", words.size() - 4), text));
  return ledge(words);
}

/// The estimate of what the texts import to.
json run(const Texts& texts) {
  const Outcome imported = import_texts(texts);
  EXPECT_EQ(imported.status, 0) << imported.err;
  const Outcome outcome =
      ledge({"estimate", written("model"), "-c", written("hardware"), "--mapping", written("mapping"), "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err << read_bytes(written("mapping"));
  EXPECT_EQ(outcome.err, "");
  return json::parse(outcome.out);
}

/// Reads, fills and updates.
json counts(const json& report, std::string_view memory, std::string_view operand) {
  for (const json& row : report["layers"][0]["memories"]) {
    if (row["name"] == memory && row["operand"] == operand) return {row["reads"], row["fills"], row["updates"]};
  }
  return nullptr;
}

std::string problem(std::string_view inputs, std::string_view weights, std::string_view outputs,
                    std::string_view sizes) {
  std::string dimensions;
  for (const std::string_view size : split(sizes, ","))
    dimensions += size[1] == ':' ? fmt::format("{}, ", size[0]) : "";
  return fmt::format(
      "problem:\n  shape:\n    dimensions: [{}]\n    data_spaces:\n"
      "      - {{name: Z, projection: [{}], read_write: true}}\n      - {{name: B, projection: [{}]}}\n"
      "      - {{name: Inputs, projection: [{}]}}\n  instance: {{{}}}\n",
      dimensions, outputs, weights, inputs, sizes);
}

TEST(Import, ReadsNodesWithTheirTagsAndVariables) {
  const json report = run({seed("nodes")});
  constexpr int kMacs = 4 * 8 * 6 * 6 * 3 * 3;
  EXPECT_EQ(report["macs"], kMacs);
  EXPECT_EQ(report["cycles"]["total"], kMacs / 18);
  EXPECT_EQ(counts(report, "off_chip", "inputs"), json({4 * 8 * 8, 0, 0}));
  // The six columns share each weight, and each of their three PEs has one kernel row.
  EXPECT_EQ(counts(report, "off_chip", "weights"), json({4 * 8 * 9, 0, 0}));
  EXPECT_EQ(counts(report, "taps", "weights"), json({kMacs, 6 * 4 * 8 * 9, 0}));
  EXPECT_EQ(counts(report, "buffer", "weights"), nullptr);
  EXPECT_THAT(read_bytes(written("hardware")),
              AllOf(HasSubstr("clock: 500 MHz"), HasSubstr("rows: 3\n  columns: 6"), HasSubstr("size: 2 KiB"),
                    HasSubstr("attributes are left out: type"), Not(HasSubstr("inter_"))));
}

TEST(Import, ReadsSubtreesAndAProductByAnyNames) {
  const json report = run({seed("subtree")});
  EXPECT_THAT(read_bytes(written("model")),
              HasSubstr("input: [10, 6]\nlayers:\n  - {op: dense, name: problem, units: 8"));
  EXPECT_EQ(report["cycles"]["total"], 10 * 8 * 6 / 8);
  EXPECT_EQ(counts(report, "off_chip", "weights"), json({5 * 8 * 6, 0, 0}));
  EXPECT_EQ(counts(report, "buffer", "inputs"), json({60, 60, 0}));
}

TEST(Import, LaterFilesOverruleEarlier) {
  const json report = run({seed("subtree"), "problem: {instance: {I: 9}}",
                           "mapping: [{target: DRAM, type: temporal, factors: I5 J8 L6}, "
                           "{target: Registers, type: temporal, factors: 'I=2,1'}]"});
  EXPECT_EQ(report["macs"], 9 * 8 * 6);
  EXPECT_EQ(report["cycles"]["total"], 9 * 8 * 6);
}

TEST(Import, ConstraintsThatFixEveryFactorAreAMapping) {
  EXPECT_EQ(run({edited(seed("subtree"), "mapping:", "mapspace_constraints:\n targets:")})["layers"],
            run({seed("subtree")})["layers"]);
}

TEST(Import, FindsTheLayerInAnEinsum) {
  const auto model = [](const std::string& text) {
    EXPECT_EQ(import_texts({text}).status, 0);
    EXPECT_FALSE(fs::exists(written("hardware")));
    return read_bytes(written("model"));
  };
  EXPECT_THAT(
      model(problem("[[X, s], [U, d]], [[Y], [V]], C", "C, U, V, F", "X, Y, F", "X: 5, Y: 4, U: 3, V: 2, C: 7, F: 6") +
            "problem: {instance: {s: 2, d: 3}}"),
      AllOf(HasSubstr("input: [1, 5, 15, 7]"), HasSubstr("kernel: [2, 3]\n    stride: [1, 2]\n    dilation: [1, 3]")));
  EXPECT_THAT(
      model(problem("[[G, 4], [C]], [[P], [R]]", "G, C, M, R", "[[G, 2], [M]], P", "G: 3, C: 4, M: 2, P: 8, R: 3")),
      HasSubstr("input: [1, 1, 10, 12]\nlayers:\n  - op: conv\n    name: problem\n    filters: 6\n    groups: 3"));
  EXPECT_THAT(model(problem("H, M, K", "H, K, N", "H, M, N", "H: 2, M: 3, K: 4, N: 5")),
              HasSubstr("constant: [2, 4, 5]"));
}

TEST(Import, AnySubsetGivesWhatItCan) {
  const std::string text = seed("nodes");
  const std::string architecture = text.substr(0, text.find("problem:"));
  EXPECT_THAT(import_texts({architecture, text.substr(text.find("mapping:"))}).err, HasSubstr("it needs its problem"));
  EXPECT_FALSE(fs::exists(written("mapping")));
  const Outcome other_model = ledge({"estimate", "small_cnn", "-c", written("hardware")});
  EXPECT_EQ(other_model.status, 0) << other_model.err;

  const std::string lists =
      "arch: {arithmetic: {instances: 4}, storage: [{name: latch, entries: 1, instances: 4}, "
      "{name: buffer, sizeKB: 8}, {name: DRAM, technology: DRAM}]}";
  EXPECT_THAT(import_texts({lists}).err,
              HasSubstr("'latch' has too few words for every operand, so inputs pass it by"));
  EXPECT_EQ(ledge({"estimate", "small_cnn", "-c", written("hardware")}).err, "");

  const Outcome reduction = import_texts({architecture, problem("M, K", "M", "M", "M: 3, K: 4")});
  EXPECT_THAT(reduction.err, HasSubstr("'K' indexes fewer than two data spaces"));
  EXPECT_TRUE(fs::exists(written("hardware")) && !fs::exists(written("model")));
}

// Whichever way the meshes lie, a level shares inputs along a diagonal only among the instances that it feeds itself.
TEST(Import, EveryMeshKeepsItsMulticast) {
  std::mt19937 random(1);
  for (int round = 0; round < 24; ++round) {
    const auto pick = [&](unsigned most) { return 1 + random() % most; };
    const std::array<std::uint64_t, 4> mesh{pick(3), pick(3), pick(3), pick(3)};
    const bool together = pick(2) == 1;
    const std::uint64_t outputs = mesh[0];
    const std::uint64_t taps = mesh[together ? 1 : 3];
    const std::uint64_t filters = mesh[together ? 3 : 1] * mesh[2];
    const std::string text =
        fmt::format(R"(
architecture:
  nodes:
    - !Component {{name: DRAM, class: DRAM}}
    - !Container {{name: outer, spatial: {{meshX: {0}, meshY: {1}}}}}
    {4}- !Component {{name: middle, class: SRAM, attributes: {{entries: 64}}}}
    - !Container {{name: inner, spatial: {{meshX: {2}, meshY: {3}}}}}
    - !Component {{name: near, class: SRAM, attributes: {{entries: 3}}}}
    - !Component {{name: mac, class: intmac}}
mapping:
  - {{target: outer, type: spatial, factors: P{0} {5}{1}, permutation: P, split: 1}}
  - {{target: inner, type: spatial, factors: {6}, permutation: K, split: 1}}
)",
                    mesh[0], mesh[1], mesh[2], mesh[3], round % 2 == 0 ? "# " : "", together ? 'R' : 'K',
                    together ? fmt::format("K{}", filters) : fmt::format("K{} R{}", mesh[2], taps));
    SCOPED_TRACE(text);
    const json report =
        run({text, problem("[[P], [R]]", "R, K", "P, K", fmt::format("P: {}, R: {}, K: {}", outputs, taps, filters))});
    const std::uint64_t reads = together ? outputs + taps - 1 : outputs * taps;
    EXPECT_EQ(counts(report, "off_chip", "inputs")[0], reads);
    EXPECT_EQ(report["cycles"]["total"], 1);
  }
}

TEST(Import, BadInputNamesThePlaceAndTheRemedyAndWritesNothing) {
  const auto refuses = [](const std::string& text, std::string_view phrase) {
    const Outcome outcome = import_texts({text});
    EXPECT_EQ(outcome.status, 2) << phrase;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("in0.yaml:"), HasSubstr(phrase)));
    EXPECT_FALSE(fs::exists(scratch_path("imported")));
  };
  const std::string good = seed("nodes");
  refuses(edited(good, "K: 8", "K: {{ filters }}"), "a Jinja template");
  refuses("!include more.yaml\n" + good, "does not follow !include");
  refuses(edited(good, "K=8", "K=4"), "the factors of K come to 4, and the problem has 8");
  refuses(edited(good, "K=8", "K=eight"), "write each factor as C=4");
  refuses(edited(good, "target: taps", "target: tops"), "no storage level 'tops'");
  refuses(edited(good, "LANES: 3", "LANES: 2"), "shares out 18 ways below 'buffer', which has 8");
  refuses(edited(good, "LANES: 3", "WAYS: 3"), "'LANES' is not defined");
  refuses(edited(good, "LANES: 3", "LANES: MORE, MORE: LANES"), "refers to itself");
  refuses(edited(good, "class: intmac", "class: adder"), "it has no MACs");
  refuses(edited(seed("subtree"), "meshX: 4", "meshX: 3"), "8 instances do not fill its mesh");
  refuses("mapper: {timeout: 1}", "nothing to import");
}

TEST(Import, ReplacesOnlyWhatAnImportWrote) {
  ASSERT_EQ(import_texts({seed("nodes")}).status, 0);
  const std::string other = write_scratch("other.yaml", seed("subtree"));
  const Texts again{"import", "timeloop", other, "-o", scratch_path("imported")};
  EXPECT_EQ(ledge(again).status, 0);
  EXPECT_THAT(read_bytes(written("hardware")), HasSubstr("Registers"));

  fs::remove(written("hardware"));
  write_scratch("imported/mapping.yaml", seed("nodes"));
  EXPECT_THAT(ledge(again).err, HasSubstr("mapping.yaml: no import wrote it"));
  EXPECT_EQ(ledge({"import", "timeloop", written("mapping"), "-o", scratch_path("imported")}).status, 2);
  EXPECT_EQ(read_bytes(written("mapping")), seed("nodes"));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch_path("imported")), {}), 2);
}

}  // namespace
}  // namespace ledge::test::import_test
