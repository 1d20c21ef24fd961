#include "support/parsed_yaml.hpp"

#include <gtest/gtest.h>

#include "configs/load.hpp"
#include "models/model.hpp"

namespace ledge::parsed_yaml_test {
namespace {

std::string spelled_out(const YamlNode& node) {
  std::string text =
      fmt::format("{} {} [{}] [{}] [{}] (", node.place(), static_cast<int>(node.kind), node.key, node.scalar, node.tag);
  for (const YamlNode& child : node.children) text += spelled_out(child);
  return text + ")\n";
}

void expect_same_trees(std::span<const EmbeddedFile> files, std::span<const EmbeddedFile> packed) {
  ASSERT_FALSE(files.empty());
  for (const EmbeddedFile& built_in : files) {
    const TextFile file(std::string(built_in.name), built_in.text);
    // The parser would refuse this version, so the tree is the packed one.
    EXPECT_EQ(spelled_out(unpack_or_parse_yaml(file, 0, packed)), spelled_out(parse_yaml(file, 1)));
    const TextFile edited("edited.yaml", file.text() + "one_more: 1\n");
    EXPECT_NE(unpack_or_parse_yaml(edited, 1, packed).find("one_more"), nullptr);
  }
}

TEST(ParsedYaml, PresetsUnpackAsTheyParse) { expect_same_trees(preset_files(), packed_presets()); }
TEST(ParsedYaml, ExamplesUnpackAsTheyParse) { expect_same_trees(example_files(), packed_examples()); }

}  // namespace
}  // namespace ledge::parsed_yaml_test
