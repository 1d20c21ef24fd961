// The only file that sees yaml-cpp. It builds the tree from parser events, so that limits hold before memory is spent.
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "support/limits.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

using Kind = YamlNode::Kind;

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const TextFile& file, bool foreign)
      : foreign_(foreign),
        file_(std::make_shared<const std::string>(file.name())),
        most_nodes_(std::clamp<std::size_t>(file.text().size() / 4, limits::kYamlNodes, limits::kLongYamlNodes)) {}

  std::optional<YamlNode> take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Kind::null, mark), anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = make(Kind::scalar, mark, tag);
    node.scalar = value;
    add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) make(Kind::null, mark).fail("an alias stands inside the node that it names");
    charge(target->second, open_.size());
    add(target->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::list, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::map, mark, tag), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key{};  ///< Read, and waiting for its value.
    std::set<std::string> keys{};
    std::vector<YamlNode> merged{};  ///< Entries under `<<`, which the map's own override.
  };

  YamlNode make(Kind kind, const YAML::Mark& mark, std::string_view tag = {}) {
    YamlNode node{.kind = kind, .file = file_, .line = mark.line + 1};
    if (foreign_ && tag.size() > 1) node.tag = tag;  // yaml-cpp gives "?" or "!" for none.
    charge(node, open_.size());
    return node;
  }

  void charge(const YamlNode& node, std::size_t depth) {
    if (depth > limits::kYamlDepth) node.fail(fmt::format("nested deeper than {}, the limit", limits::kYamlDepth));
    // A long scalar counts as many nodes, so that aliases cannot copy it past the limit on memory.
    nodes_ += 1 + (node.key.size() + node.scalar.size() + node.tag.size()) / sizeof(YamlNode);
    if (nodes_ > most_nodes_) {
      node.fail(fmt::format("more than {} nodes with aliases expanded, the limit", most_nodes_));
    }
    for (const YamlNode& child : node.children) charge(child, depth + 1);
  }

  bool claim_key(Open& map, const std::string& key) const {
    return map.keys.insert(foreign_ ? key : to_lower(key)).second;
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (YamlNode& entry : done.merged) {
      if (claim_key(done, entry.key)) done.node.children.push_back(std::move(entry));
    }
    add(std::move(done.node), done.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(node, open_.size());
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.kind == Kind::null) return;
      if (!root_) {
        root_ = std::move(node);
        return;
      }
      if (!foreign_) node.fail("a second document starts here; keep one to a file");
      std::ranges::copy(node.entries(), std::back_inserter(root_->children));
    } else if (open_.back().node.kind == Kind::list) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_map(open_.back(), std::move(node));
    }
  }

  void add_to_map(Open& map, YamlNode node) const {
    if (!map.key) {
      if (node.kind != Kind::scalar) node.fail("a key must be a single word");
      map.key = std::move(node);
      return;
    }
    node.key = std::move(map.key->scalar);
    node.line = map.key->line;
    map.key.reset();
    if (node.key == "<<" || (foreign_ && node.key == "<<<")) {
      for (const YamlNode& source : node.items()) std::ranges::copy(source.entries(), std::back_inserter(map.merged));
      return;
    }
    if (!claim_key(map, node.key) && !foreign_) node.fail("this key is given twice; keep one");
    map.node.children.push_back(std::move(node));
  }

  bool foreign_;
  std::shared_ptr<const std::string> file_;
  std::size_t most_nodes_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::optional<YamlNode> root_;
  std::size_t nodes_ = 0;
};

/// A hint at the likely mistake, which yaml-cpp's own message seldom names.
std::string_view syntax_remedy(const TextFile& file) {
  if (file.text().find("\n\t") != std::string::npos) return "indent with spaces, not tabs";
  const std::string_view first = split(trim(file.text()), "\n").front();
  if (first.starts_with("```")) return "delete the lines of backticks that it was pasted with";
  if (first.find_first_of(":#-{%") == std::string_view::npos) return "start a title line with '#'";
  return "check the indentation, brackets and quotes there";
}

std::optional<YamlNode> parse_root(const TextFile& file, bool foreign) {
  constexpr int kMostDocuments = 8;  // yaml-cpp yields empty documents for ever on a stray comma.
  TreeBuilder builder(file, foreign);
  try {
    std::istringstream stream(file.text());
    YAML::Parser parser(stream);
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMostDocuments) throw InputError("{}: is not YAML; remove a stray comma or '---'", file.name());
    }
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: not valid YAML ({}); {}", file.name(), error.mark.line + 1, error.msg,
                     syntax_remedy(file));
  }
  return builder.take_root();
}

}  // namespace

YamlNode parse_foreign_yaml(const TextFile& file) { return parse_root(file, true).value_or(YamlNode{}); }

YamlNode parse_yaml(const TextFile& file, int newest_version) {
  std::optional<YamlNode> root = parse_root(file, false);
  if (!root) throw InputError("{}: is empty; it needs 'key: value' entries", file.name());
  const YamlNode* const version = root->find("format_version");
  if (version != nullptr && version->integer(1, limits::kExtent) > newest_version) {
    version->fail(fmt::format("this ledge reads versions up to {}; upgrade it", newest_version));
  }
  return std::move(*root);
}

std::string yaml_scalar(std::string_view text) {
  YAML::Emitter emitter;
  // Written as a flow item, so that the result is safe inside brackets too.
  emitter << YAML::Flow << YAML::BeginSeq;
  const std::string valid = valid_utf8(text);
  if (printable(valid) != valid) emitter << YAML::DoubleQuoted;
  emitter << valid << YAML::EndSeq;
  return escape_unicode_controls({emitter.c_str() + 1, emitter.size() - 2});
}

}  // namespace ledge
