#include "support/parsed_yaml.hpp"

#include <limits>
#include <memory>

#include "support/text.hpp"

// The bytes are fields that each end in a NUL: the text, and then five for each node, parents first.
namespace ledge {
namespace {

void pack(const YamlNode& node, std::string& bytes) {
  if ((node.key + node.scalar).find('\0') != std::string::npos) node.fail("a built-in file may hold no NUL");
  bytes += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}", '\0', static_cast<int>(node.kind), node.key, node.scalar,
                       node.line, node.children.size());
  for (const YamlNode& child : node.children) pack(child, bytes);
}

std::string_view take_field(std::string_view& bytes) {
  const std::string_view field = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(field.size() + 1);
  return field;
}

YamlNode unpack(std::string_view& bytes, const std::shared_ptr<const std::string>& file) {
  const auto take_number = [&bytes] { return static_cast<int>(to_integer(take_field(bytes)).value()); };
  YamlNode node{.file = file};
  node.kind = static_cast<YamlNode::Kind>(take_number());
  node.key = take_field(bytes);
  node.scalar = take_field(bytes);
  node.line = take_number();
  node.children.resize(take_number());
  for (YamlNode& child : node.children) child = unpack(bytes, file);
  return node;
}

}  // namespace

std::string pack_yaml(const TextFile& file) {
  std::string bytes = file.text() + '\0';
  pack(parse_yaml(file, std::numeric_limits<int>::max()), bytes);
  return bytes;
}

YamlNode unpack_or_parse_yaml(const TextFile& file, int newest_version, std::span<const EmbeddedFile> packed) {
  for (const EmbeddedFile& candidate : packed) {
    std::string_view bytes = candidate.text;
    if (take_field(bytes) == file.text()) return unpack(bytes, std::make_shared<const std::string>(file.name()));
  }
  return parse_yaml(file, newest_version);
}

}  // namespace ledge
