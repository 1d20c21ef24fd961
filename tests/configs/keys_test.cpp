// No key is ignored: each moves a figure, or a warning says why not.
#include <algorithm>
#include <optional>
#include <tuple>

#include "analysis/evaluation.hpp"
#include "configs/fields.hpp"
#include "configs/idle_keys.hpp"
#include "configs/load.hpp"
#include "report/catalogue.hpp"
#include "report/estimate.hpp"
#include "tests/files.hpp"

namespace ledge {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

Hardware with(const std::string& config, const Texts& texts) {
  std::vector<Setting> settings;
  for (const std::string& text : texts) settings.push_back(parse_setting(text));
  return load_hardware(config, settings);
}

/// Small, and between them they meet every rule that a key sets.
const std::vector<Model>& models() {
  static const std::vector<Model> all = [] {
    std::vector<Model> made;
    for (const char* text : {
             "input: 1x8x8x4\nlayers: [{op: conv, filters: 8, kernel: 1}, {op: floor}, {op: relu}]",
             "input: 1x6x6x3\nlayers: [{op: conv, filters: 70, kernel: 3}, {op: resize, scale: 4, mode: bilinear},"
             " {op: conv, filters: 96, kernel: 3, stride: 2}, {op: greater, constant: 1}]",
             "input: 1x14x14x3\nlayers: [{op: conv, filters: 30, kernel: 3, stride: 2}, {op: flatten},"
             " {op: dense, units: 600}]",
             "input: 1x15x15x4\nlayers: [{op: conv, filters: 128, kernel: 1}, {op: reshape, shape: [1, -1, 128]}]",
             "input: 1x4x4x16\nlayers: [{op: resize, scale: 2, mode: bilinear},"
             " {op: conv, filters: 8, kernel: 1, stride: 2}]",
             "input: 1x48x68x4\nlayers: [{op: conv, filters: 512, kernel: 1, stride: 2}]",
             "input: 1x24x24x2\nlayers: [{op: depthwise, kernel: 5}]",
             "input: 2x8x8x4\nlayers: [{op: relu}]",
             "input: 1x8x8x4\nlayers: [{op: conv, filters: 8, kernel: 1, groups: 2}]",
             "input: 1x8x8x4096\nlayers: [{op: resize, scale: 4, mode: bilinear}]",
             "type: float32\ninput: 1x4x8\nlayers: [{op: relu}, {op: lstm, units: 8}]",
         }) {
      Graph graph = parse_model("walk.yaml", text).graph();
      for (Operator& op : graph.operators) op.version = is_resize(op.kind) ? 2 : 1;
      made.emplace_back(std::move(graph));
    }
    return made;
  }();
  return all;
}

std::string figures(const Model& model, const Hardware& hardware) {
  try {
    return estimate_json(evaluate(model, {}, hardware));
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Every number in `text`, times `factor`.
std::string scaled(const std::string& text, double factor) {
  std::string result;
  for (const std::string_view item : split(text, ",")) {
    const std::size_t end = std::min(item.find(' '), item.size());
    result += fmt::format("{}{}{}", result.empty() ? "" : ",", to_number(item.substr(0, end)).value_or(0) * factor,
                          item.substr(end));
  }
  return result;
}

/// Values to try; those that the key does not take are passed over.
Texts other_values(const Field& field) {
  const std::string value = field.get();
  Texts values;
  switch (field.kind) {
    case FieldKind::text: break;
    case FieldKind::flag: values = {"true", "false"}; break;
    case FieldKind::choice: values.assign(field.choices.begin(), field.choices.end()); break;
    case FieldKind::choices:
      for (const std::string_view choice : field.choices) {
        std::vector<std::string_view> items = list_items(value);
        if (std::erase(items, choice) == 0) items.push_back(choice);
        values.push_back(join(items));
      }
      break;
    default:
      values = {scaled(value, 4), scaled(value, 0.25), "1",    "2",     "3",    "8",  "14", "1000000",
                "1 MB/s",         "100 GB/s",          "1 ms", "1 mm2", "1 pJ", "1 W"};
  }
  std::erase(values, value);
  return values;
}

/// Between them, each condition of configs/effects.hpp both holds and fails.
const Texts kBases{
    R"(extends: coral-usb
grid: {rows: 2, columns: 2}
link: {bandwidth: 100 GB/s, output_bandwidth: 50 GB/s, output_cycles_per_byte: 0.01}
memories: {activations: {size: 48 KiB}, parameters: {size: 64 KiB}})",
    "extends: systolic-32x32\nmemories: {accumulator: {size: 32 KiB}}",
    R"(extends: systolic-32x32
grid: {rows: 2, columns: 2}
link: {bandwidth: 0}
memories:
  local: {size: 16 KiB, holds: [inputs, weights], level: 3, port_width: 2}
  accumulator: {size: 8 KiB}
  scratchpad: {size: 40 KiB, level: 4, holds: [inputs, weights, outputs]})",
    R"(extends: gemmini-firesim
memories: {scratchpad: {size: 16 KiB}, accumulator: {size: 8 KiB}}
system_cache: {size: 4 KiB, outer_size: 16 KiB})",
    "extends: systolic-32x32\narray: {dataflow: output_stationary}\nmemories: {accumulator: {size: 32 KiB}}",
    R"(extends: systolic-32x32
memories: {accumulator: {size: 32 KiB}}
off_chip: {flash: {holds: weights, bandwidth: 1 GB/s}, sram: {holds: outputs}})",
};

class EveryKey : public testing::TestWithParam<std::tuple<std::size_t, std::string_view>> {
 protected:
  void SetUp() override {
    const auto& [base, policy] = GetParam();
    base_ = parse_hardware({"base.yaml", kBases[base]}, std::vector<Setting>{{"mapping", std::string(policy)}});
    for (const Model& model : models()) before_.push_back(estimate_json(evaluate(model, {}, base_)));
  }

  std::optional<Hardware> changed(const std::string& key, const std::string& value) const {
    Hardware hardware = base_;
    try {
      apply_settings(std::vector<Setting>{{key, value}}, hardware);
      check_hardware(hardware);
    } catch (const InputError&) {
      return std::nullopt;
    }
    return hardware;
  }

  bool moves(const Hardware& hardware) const {
    for (std::size_t i = 0; i < before_.size(); ++i) {
      if (figures(models()[i], hardware) != before_[i]) return true;
    }
    return false;
  }

  static Reach warned(const Hardware& hardware, const std::string& key) {
    for (const IdleKey& idle : idle_keys(hardware)) {
      if (idle.key != key) continue;
      EXPECT_THAT(hardware.warnings(), testing::Contains(HasSubstr(idle.inherited ? idle.effect.why : key)));
      return idle.effect.reach;
    }
    return Reach::full;
  }

  /// Each value of a flag or a choice must pass. Of numbers and lists, one is enough, since a limit need not bind.
  void walk(const std::string& prefix, const std::vector<Field>& fields) const {
    for (const Field& field : fields) {
      const std::string key = prefix + std::string(field.key);
      const bool each = field.kind == FieldKind::flag || field.kind == FieldKind::choice;
      std::string silent;
      int tried = 0;
      int idle = 0;
      for (const std::string& value : other_values(field)) {
        const std::optional<Hardware> hardware = changed(key, value);
        if (!hardware) continue;
        ++tried;
        const bool moved = moves(*hardware);
        const Reach reach = warned(*hardware, key);
        if (reach == Reach::none) {
          EXPECT_FALSE(moved) << key << '=' << value << " is said to have no effect, and has one";
          if (++idle == 2) break;
        } else if (moved && !each) {
          silent.clear();
          break;
        } else if (!moved && idle == 0 && (reach == Reach::full || !each) && warned(base_, key) != Reach::none) {
          silent += value + "; ";
        }
      }
      if (!each && idle > 0) silent.clear();
      // The mapper may turn the offer down, and does where a fold holds few taps.
      if (key == "array.depthwise" && base_.array.packed_taps != PackedTaps::all) silent.clear();
      EXPECT_EQ(silent, "") << key << " moves no figure at these values, and no warning names it";
      // With one memory for each operand, no single change of `holds` is valid; nor of `instances`, with two at a
      // level.
      if (field.kind != FieldKind::text && field.key != "holds" && field.key != "instances") {
        EXPECT_GT(tried, 0) << key << " takes none of the values of this test";
      }
    }
  }

  Hardware base_;
  Texts before_;
};

TEST_P(EveryKey, MovesAFigureOrIsWarnedOf) {
  Hardware tables = base_;
  walk("", hardware_fields(tables));
  for (Memory& memory : tables.memories) walk("memories." + memory.name + '.', memory_fields(memory));
  for (OffChipMemory& memory : tables.off_chip) walk("off_chip." + memory.name + '.', off_chip_fields(memory));
  // One operator that the accelerator runs, and one that it does not.
  for (const std::string_view name : {"RESIZE_BILINEAR", "FLOOR"}) {
    const auto kind = static_cast<std::size_t>(choose_name("operator", name, op_kind_names()));
    walk(fmt::format("operators.{}.", name), operator_fields(tables.operators[kind]));
  }
}

std::vector<std::string_view> policies() {
  Hardware hardware;
  const std::vector<Field> fields = hardware_fields(hardware);
  const auto names = std::ranges::find(fields, "mapping", &Field::key)->choices;
  return {names.begin(), names.end()};
}

INSTANTIATE_TEST_SUITE_P(Keys, EveryKey,
                         testing::Combine(testing::Range<std::size_t>(0, kBases.size()),
                                          testing::ValuesIn(policies())));

TEST(Keys, PresetsAndTheirCopiesGiveNoWarning) {
  for (const EmbeddedFile& preset : preset_files()) {
    const Hardware hardware = load_hardware(std::string(preset.name));
    EXPECT_THAT(hardware.warnings(), IsEmpty());
    EXPECT_THAT(parse_hardware({"copy.yaml", hardware_yaml(hardware)}).warnings(), IsEmpty()) << preset.name;
  }
}

TEST(Keys, StoredFilesGiveNoWarning) {
  LEDGE_NEEDS_SHARED();
  for (const char* name : {"calibrated", "coral-usb", "gemmini", "nvdla", "tpu-v1", "two_level"}) {
    const std::string path = test::shared_file(fmt::format("released/d71b3e0/{}.hardware.yaml", name));
    EXPECT_THAT(load_hardware(path).warnings(), IsEmpty());
  }
}

TEST(Keys, AWarningNamesTheKeyAndTheReason) {
  EXPECT_THAT(with("coral-usb", {"array.dataflow=output_stationary"}).warnings(),
              ElementsAre(AllOf(HasSubstr("array.dataflow has no effect"), HasSubstr("spatial_split"))));
  EXPECT_THAT(with("coral-usb", {"bits.weights=4"}).warnings(),
              ElementsAre(HasSubstr("bits.weights has a partial effect")));
  // One is the default, but not the preset's value.
  EXPECT_THAT(with("gemmini", {"memories.scratchpad.banks=1"}).warnings(), ElementsAre(HasSubstr("port_width is 0")));
  EXPECT_THAT(with("gemmini", {"memories.scratchpad.banks=1", "memories.scratchpad.port_width=16"}).warnings(),
              IsEmpty());
}

TEST(Keys, ThoseThatAPolicyLeavesBehindShareOneShortWarning) {
  for (const EmbeddedFile& preset : preset_files()) {
    for (const std::string_view policy : policies()) {
      const Texts warnings = with(std::string(preset.name), {"mapping=" + std::string(policy)}).warnings();
      EXPECT_THAT(warnings, AllOf(testing::SizeIs(testing::Le(1)), testing::Each(testing::SizeIs(testing::Lt(800)))));
    }
  }
  EXPECT_THAT(with("coral-usb", {"mapping=search"}).warnings(), ElementsAre(HasSubstr("instructions.*, file.*")));
}

}  // namespace
}  // namespace ledge
