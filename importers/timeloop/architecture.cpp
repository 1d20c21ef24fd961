#include "importers/timeloop/architecture.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "importers/timeloop/attributes.hpp"
#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

constexpr std::int64_t kMostInstances = std::int64_t{1} << 32;
constexpr std::size_t kMostNodes = 128;

/// Timeloop goes by a part of the class's name.
bool class_has(const YamlNode& node, std::initializer_list<std::string_view> parts) {
  const std::string name = to_lower(node.at("class").text());
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

std::string name_of(const YamlNode& node) {
  const std::string& name = node.at("name").text();
  return std::string(trim(std::string_view(name).substr(0, name.find('['))));
}

class Reader {
 public:
  Reader(const Sections& sections, Notes& notes) : notes_(notes), scope_(sections.variables) {}

  Architecture read(const YamlNode& root) {
    if (root.find("nodes") != nullptr) {
      inherited_from_ = scope_.size();
      read_nodes(root, -1);
    } else if (root.find("storage") != nullptr) {
      read_lists(root);
    } else {
      read_subtree(root, 1);
    }
    if (mac_node_ == nullptr) root.fail("it has no MACs; add a component of the class 'intmac' or 'compute'");
    if (result_.levels.empty()) root.fail("it has no storage; add a component of the class 'DRAM' or 'SRAM'");
    check_counts();
    if (!unused_.empty()) {
      notes_.add(root, "these attributes are left out: {}",
                 join(std::vector<std::string_view>(unused_.begin(), unused_.end())));
    }
    return std::move(result_);
  }

 private:
  /// Version 0.4. A node that fans out does so for every node after it.
  void read_nodes(const YamlNode& parent, int branch) {
    if (parent.tag == "!Pipelined") notes_.add(parent, "!Pipelined is read as !Hierarchical");
    for (const YamlNode& node : parent.at("nodes").items()) {
      const int own_branch = parent.tag == "!Parallel" ? branches_++ : branch;
      if (node.tag == "!Nothing" || !is_enabled(node)) continue;
      if (node.find("nodes") != nullptr) {
        read_nodes(node, own_branch);
        continue;
      }
      const bool is_container = node.tag == "!Container" || (node.tag.empty() && node.find("class") == nullptr);
      if (is_container) {
        count_node(node);
        result_.containers.push_back(name_of(node));
        if (const YamlNode* const attributes = find_any(node, {"attributes"})) scope_.push_back(attributes);
        if (!is_empty(node.find("networks"))) notes_.add(node, "the networks of '{}' are left out", name_of(node));
      }
      fan_out(node);
      const std::size_t levels = result_.levels.size();
      if (!is_container) add_component(node, mesh_.count, mesh_.x);
      if (result_.levels.size() > levels) result_.levels.back().branch = own_branch;
      add_inline_constraints(node);
    }
  }

  void fan_out(const YamlNode& node) {
    const YamlNode* const spatial = find_any(node, {"spatial"});
    if (spatial == nullptr) return;
    spatial->allow_keys({"meshX", "meshY"});
    Attributes mesh(spatial, scope_, scope_.size());
    const std::int64_t x = mesh.count({"meshX"}, kMostInstances).value_or(1);
    const std::int64_t count = times(x, mesh.count({"meshY"}, kMostInstances).value_or(1), node);
    if (count == 1) return;
    result_.levels.push_back(
        {.name = fanout_name(name_of(node)), .node = &node, .mesh = mesh_, .words = 0, .is_dummy = true});
    mesh_ = {times(mesh_.x, x, node), times(mesh_.count, count, node)};
  }

  void add_inline_constraints(const YamlNode& node) {
    if (const YamlNode* const constraints = find_any(node, {"constraints"})) {
      for (const YamlNode& entry : constraints->entries()) result_.constraints.push_back({name_of(node), &entry});
    }
    if (!is_empty(node.find("sparse_optimizations"))) {
      notes_.add(node, "the sparse optimizations of '{}' are left out: every operand is priced as dense",
                 name_of(node));
    }
  }

  /// Versions 0.2 and 0.3, and what the front end of 0.4 writes.
  void read_subtree(const YamlNode& node, std::int64_t copies) {
    if (const YamlNode* const attributes = find_any(node, {"attributes"})) scope_.push_back(attributes);
    if (const YamlNode* const local = node.find("local")) {
      for (const YamlNode& component : local->items()) {
        if (is_enabled(component)) add_component(component, times(copies, range_of(component), component), 0);
      }
    }
    const YamlNode* const subtree = node.find("subtree");
    if (is_empty(subtree)) return;
    if (subtree->items().size() > 1) subtree->fail("Timeloop takes one subtree at each level; keep one");
    const YamlNode& child = subtree->items().front();
    read_subtree(child, times(copies, child.find("name") == nullptr ? 1 : range_of(child), child));
  }

  /// The form before 0.2, which lists the storage from the inside out.
  void read_lists(const YamlNode& root) {
    const std::span<const YamlNode> storage = root.at("storage").items();
    for (std::size_t left = storage.size(); left > 0; --left) {
      const YamlNode& level = storage[left - 1];
      count_node(level);
      Attributes attributes(&level, scope_, scope_.size());
      const YamlNode* const technology = attributes.find({"technology"});
      add_storage(level, attributes, 0, 0).is_dram = technology != nullptr && same_name(technology->scalar, "DRAM");
      attributes.list_unused(unused_);
    }
    Attributes attributes(&root.at("arithmetic"), scope_, scope_.size());
    add_macs(root.at("arithmetic"), attributes, 0, 0);
  }

  /// The copies that a name such as PE[0..167] stands for.
  std::int64_t range_of(const YamlNode& node) const {
    const YamlNode& name = node.at("name");
    const std::size_t open = name.text().find('[');
    const std::size_t dots = name.scalar.find("..", open);
    const std::size_t close = name.scalar.find(']', dots);
    if (open == std::string::npos || dots == std::string::npos) return 1;
    if (close == std::string::npos) name.fail("close the range, as in PE[0..15]");
    const auto bound = [&](std::size_t first, std::size_t end, std::int64_t least) {
      YamlNode part = name;
      part.scalar = name.scalar.substr(first, end - first);
      return evaluate_count(part, scope_, least, kMostInstances);
    };
    const std::int64_t first = bound(open + 1, dots, 0);
    return bound(dots + 2, close, first) - first + 1;
  }

  bool is_enabled(const YamlNode& node) const {
    const YamlNode* const enabled = find_any(node, {"enabled"});
    return enabled == nullptr || evaluate(*enabled, scope_) != 0;
  }

  /// `mesh_x` is 0 where the attributes say.
  void add_component(const YamlNode& node, std::int64_t copies, std::int64_t mesh_x) {
    count_node(node);
    Attributes attributes(find_any(node, {"attributes"}), scope_, inherited_from_.value_or(scope_.size()));
    if (class_has(node, {"dram", "sram", "regfile", "smartbuffer", "storage"})) {
      Storage& storage = add_storage(node, attributes, copies, mesh_x);
      storage.is_dram = class_has(node, {"dram"});
      storage.is_dummy = storage.is_dummy || class_has(node, {"dummy_storage"});
      if (!storage.is_dummy) attributes.list_unused(unused_);
    } else if (class_has(node, {"mac", "compute"})) {
      add_macs(node, attributes, copies, mesh_x);
      attributes.list_unused(unused_, name_of(node) + '.');
    } else {
      notes_.add(node, "'{}' is left out: its class, {}, is neither storage nor MACs", name_of(node),
                 node.at("class").scalar);
    }
  }

  static Mesh read_mesh(const YamlNode& node, Attributes& attributes, std::int64_t copies, std::int64_t mesh_x) {
    const auto x = attributes.count({"meshX"}, kMostInstances);
    const auto y = attributes.count({"meshY"}, kMostInstances);
    const auto given = attributes.count({"instances"}, kMostInstances);
    if (mesh_x != 0) return {mesh_x, copies};
    const std::int64_t count = given.value_or(copies != 0 ? copies : times(x.value_or(1), y.value_or(1), node));
    if (count % x.value_or(1) != 0 || count % y.value_or(1) != 0 || (x && y && count / *x != *y)) {
      node.fail(fmt::format("{} instances do not fill its mesh; correct meshX or meshY", count));
    }
    return {x.value_or(count / y.value_or(1)), count};
  }

  Storage& add_storage(const YamlNode& node, Attributes& attributes, std::int64_t copies, std::int64_t mesh_x) {
    Storage storage{.name = name_of(node), .node = &node, .mesh = read_mesh(node, attributes, copies, mesh_x)};
    if (std::ranges::count(result_.levels, storage.name, &Storage::name) > 0) {
      node.fail(fmt::format("two levels are called '{}'; rename one", storage.name));
    }
    storage.word_bits = attributes.count({"word_bits", "word_width", "datawidth"}, 1 << 20).value_or(storage.word_bits);
    storage.words = read_words(attributes, storage.word_bits);
    storage.is_dummy = storage.words == 0;
    const double both_ways = attributes.number({"bandwidth"}).value_or(0);
    storage.read_rate = attributes.number({"read_bandwidth"}).value_or(both_ways / 2);
    storage.write_rate = attributes.number({"write_bandwidth"}).value_or(both_ways / 2);
    storage.shared_rate = attributes.number({"shared_bandwidth"}).value_or(0);
    const double buffering = attributes.number({"multiple_buffering"}).value_or(1);
    storage.double_buffered = buffering >= 2;
    if (buffering != 1 && buffering != 2) {
      notes_.add(node, "'{}' has a multiple_buffering of {}, and gets {}", storage.name, buffering,
                 buffering > 2 ? 2 : 1);
    }
    read_clock(attributes);
    return result_.levels.emplace_back(std::move(storage));
  }

  static std::optional<std::int64_t> read_words(Attributes& attributes, std::int64_t word_bits) {
    constexpr std::int64_t kWidest = 1 << 30;
    const auto width = attributes.count({"width", "memory_width", "data_storage_width"}, kWidest);
    const std::int64_t cluster = attributes.count({"cluster_size"}, kWidest).value_or(1);
    const std::int64_t block = attributes.count({"block_size", "n_words"}, kWidest)
                                   .value_or(std::max<std::int64_t>(width.value_or(0) / cluster / word_bits, 1));
    std::optional<double> words = attributes.number({"entries"});
    const auto depth = attributes.number({"depth", "memory_depth", "data_storage_depth"});
    const auto kibibytes = attributes.number({"sizeKB"});
    if (!words && depth) words = *depth * static_cast<double>(block);
    if (!words && kibibytes) words = *kibibytes * 8192 / static_cast<double>(word_bits);
    if (!words || *words > static_cast<double>(limits::kTensorElements)) return std::nullopt;
    return static_cast<std::int64_t>(*words);
  }

  void add_macs(const YamlNode& node, Attributes& attributes, std::int64_t copies, std::int64_t mesh_x) {
    if (mac_node_ != nullptr) node.fail(fmt::format("the MACs are at {} already; keep one set", mac_node_->place()));
    mac_node_ = &node;
    result_.macs = read_mesh(node, attributes, copies, mesh_x);
    read_clock(attributes);
  }

  void read_clock(Attributes& attributes) {
    const YamlNode* const cycle = attributes.find_in_scope({"global_cycle_seconds", "latency"});
    if (cycle == nullptr) return;
    const bool has_unit = cycle->text().ends_with('s') && cycle->scalar.find_first_of("0123456789.") == 0;
    if (!has_unit && same_name(cycle->key, "latency")) return;
    const double seconds = has_unit ? cycle->quantity(Unit::seconds) : evaluate(*cycle, scope_);
    if (!(seconds >= 1e-15 && seconds <= 1)) cycle->fail("give the time of one cycle, from 1e-15 to 1 seconds");
    result_.clock_hz = std::round(1 / seconds);
  }

  void check_counts() {
    const auto check = [](const YamlNode& node, std::int64_t inner, const Storage& outer) {
      if (inner % outer.mesh.count == 0) return;
      node.fail(fmt::format("its {} instances cannot be shared among the {} of '{}'; make it a multiple", inner,
                            outer.mesh.count, outer.name));
    };
    std::vector<Storage>& levels = result_.levels;
    for (std::size_t i = 1; i < levels.size(); ++i) check(*levels[i].node, levels[i].mesh.count, levels[i - 1]);
    check(*mac_node_, result_.macs.count, levels.back());

    const Mesh top = levels.front().mesh;
    if (top.count == 1) return;
    notes_.add(*levels.front().node, "'{}' has {} instances, of which a mapping can use one; that one is imported",
               levels.front().name, top.count);
    const auto divide = [&](Mesh& mesh) { mesh = {std::max<std::int64_t>(mesh.x / top.x, 1), mesh.count / top.count}; };
    for (Storage& level : levels) divide(level.mesh);
    divide(result_.macs);
  }

  void count_node(const YamlNode& node) {
    if (++nodes_ > kMostNodes) node.fail(fmt::format("more than {} components, the limit", kMostNodes));
  }

  static std::int64_t times(std::int64_t a, std::int64_t b, const YamlNode& node) {
    if (a > kMostInstances / b) node.fail(fmt::format("more than {} instances, the limit", kMostInstances));
    return a * b;
  }

  Notes& notes_;
  std::vector<const YamlNode*> scope_;
  std::optional<std::size_t> inherited_from_;  ///< Where in `scope_` the containers start, which hand down attributes.
  Architecture result_;
  const YamlNode* mac_node_ = nullptr;
  Mesh mesh_;
  int branches_ = 0;
  std::size_t nodes_ = 0;
  std::set<std::string> unused_;
};

}  // namespace

std::string fanout_name(std::string_view node_name) { return fmt::format("inter_{}_spatial", node_name); }

Architecture read_architecture(const Sections& sections, Notes& notes) {
  return Reader(sections, notes).read(*sections.architecture);
}

}  // namespace ledge::timeloop
