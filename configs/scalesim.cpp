#include "configs/scalesim.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

/// The file has no clock, so a cycle is a nanosecond.
constexpr double kClockHz = 1e9;

constexpr std::array<std::string_view, 33> kKeys{
    "run_name", "ArrayHeight", "ArrayWidth", "IfmapSramSzkB", "FilterSramSzkB", "OfmapSramSzkB", "Dataflow",
    "Bandwidth", "InterfaceBandwidth", "IfmapSRAMBankBandwidth", "FilterSRAMBankBandwidth", "IfmapCustomLayout",
    "FilterCustomLayout", "SparsitySupport", "UseRamulatorTrace", "TopologyCsvLoc", "LayoutCsvLoc", "SparseRep",
    "OptimizedMapping", "BlockSize",
    // Accepted and unused: in SCALE-Sim these matter only with a custom layout, random sparsity or Ramulator.
    "IfmapOffset", "FilterOffset", "OfmapOffset", "MemoryBanks", "OnChipMemoryBanks", "OnChipMemoryBankPorts",
    "ReadRequestBuffer", "WriteRequestBuffer", "IfmapSRAMBankNum", "IfmapSRAMBankPort", "FilterSRAMBankNum",
    "FilterSRAMBankPort", "RandomNumberGeneratorSeed"};

std::optional<std::size_t> find_key(std::string_view key) {
  if (const auto known = find_name(key, kKeys)) return known;
  // Version 1 gives the memories in kilobytes too, but leaves the unit out of their keys.
  return find_name(std::string(key) + "kB", kKeys);
}

/// The entries of an INI file. No key is in two of SCALE-Sim's sections, so sections are passed over.
class Entries {
 public:
  Entries(const TextFile& file, std::vector<std::string>& warnings) : file_(file.name()) {
    int number = 0;
    for (const std::string_view line : split(file.text(), "\n")) add(line, ++number, warnings);
  }

  bool has(std::string_view key) const { return entries_.contains(key); }
  std::string place(std::string_view key) const { return fmt::format("{}:{}", file_, entries_.at(key).line); }

  /// Passes the value to `parse`, and puts the file and line before any error.
  template <typename Parse>
  auto read(std::string_view key, Parse parse) const {
    if (!has(key)) throw InputError("{}: '{}' is missing; add it, as in SCALE-Sim's configs/scale.cfg", file_, key);
    try {
      return parse(entries_.at(key).value);
    } catch (const InputError& error) {
      throw InputError("{}: {}: {}", place(key), key, error.what());
    }
  }

  std::int64_t count(std::string_view key, std::int64_t most) const {
    return read(key, [most](std::string_view text) { return parse_integer(text, 1, most); });
  }

  std::size_t choice(std::string_view key, std::span<const std::string_view> names) const {
    return read(key, [names](std::string_view text) { return choose_name("value", text, names); });
  }

 private:
  struct Entry {
    std::string_view value;
    int line = 0;
  };

  void add(std::string_view line, int number, std::vector<std::string>& warnings) {
    constexpr std::size_t kMostWarnings = 20;
    if (line.empty() || line.find_first_of("#;[") == 0) return;
    const std::size_t separator = line.find_first_of(":=");
    if (separator == std::string_view::npos) {
      throw InputError("{}:{}: expected 'key: value' or '[section]'; start a comment with '#'", file_, number);
    }
    const std::string_view key = trim(line.substr(0, separator));
    const auto known = find_key(key);
    if (!known) {
      if (warnings.size() == kMostWarnings)
        throw InputError("{}: is not a SCALE-Sim config: its keys are unknown", file_);
      warnings.push_back(fmt::format("{}:{}: unknown key '{}' is ignored; did you mean '{}'?", file_, number, key,
                                     nearest_name(key, kKeys)));
      return;
    }
    std::string_view value = line.substr(separator + 1);
    value = trim(value.substr(0, std::min({value.find(" #"), value.find("\t#"), value.find(" ;")})), " \t\"'");
    const auto [entry, added] = entries_.try_emplace(kKeys[*known], Entry{value, number});
    if (!added && entry->second.value != value) {
      throw InputError("{}:{}: '{}' was already set on line {}; keep one", file_, number, key, entry->second.line);
    }
  }

  std::string file_;
  std::map<std::string_view, Entry> entries_;
};

void read_memories(const Entries& entries, Hardware& hardware) {
  constexpr std::array<std::string_view, 3> kNames{"ifmap", "filter", "ofmap"};
  constexpr std::array<std::string_view, 3> kSizeKeys{"IfmapSramSzkB", "FilterSramSzkB", "OfmapSramSzkB"};
  for (std::size_t operand = 0; operand < kNames.size(); ++operand) {
    Memory& memory = hardware.memories.emplace_back();
    memory.name = kNames[operand];
    memory.size_bytes = 1024 * entries.count(kSizeKeys[operand], 1 << 30);
    memory.operands[operand] = true;
  }
}

double parse_bytes_per_second(std::string_view text) {
  // The value may be a list, of which SCALE-Sim also uses only the first item.
  const auto words_per_cycle = to_number(split(text, ",").front());
  if (words_per_cycle && *words_per_cycle >= 1e-3 && *words_per_cycle <= 1e6) return *words_per_cycle * kClockHz;
  throw InputError("'{}' is not a number of words a cycle from 0.001 to 1000000", text);
}

void read_link(const Entries& entries, Link& link) {
  constexpr std::array<std::string_view, 2> kModes{"CALC", "USER"};
  link.burst_bytes = 1;
  if (!entries.has("InterfaceBandwidth") || entries.choice("InterfaceBandwidth", kModes) == 0) return;
  // Version 3 takes the rates of the inputs and weights from [layout]; a version 2 file has one rate for all.
  const auto rate = [&](std::string_view key) {
    return entries.read(entries.has(key) ? key : "Bandwidth", parse_bytes_per_second);
  };
  link.output_bytes_per_second = rate("Bandwidth");
  link.bytes_per_second = rate("IfmapSRAMBankBandwidth");
  link.weight_bytes_per_second = rate("FilterSRAMBankBandwidth");
}

void read_sparsity(const Entries& entries, Hardware& hardware) {
  constexpr std::array<std::string_view, 3> kFormats{"ellpack_block", "csr", "csc"};
  const auto is_on = [&](std::string_view key) { return entries.has(key) && entries.read(key, parse_boolean); };
  if (!is_on("SparsitySupport")) return;
  if (entries.has("SparseRep") && entries.choice("SparseRep", kFormats) != 0) {
    hardware.file_warnings.push_back(
        fmt::format("{}: SparseRep is not modelled; the metadata is that of ellpack_block, and the cycles are the same",
                    entries.place("SparseRep")));
  }
  SparseWeights& sparse = hardware.sparsity;
  sparse.any_pattern = !is_on("OptimizedMapping");
  if (sparse.any_pattern) return;
  // Whatever the topology says, each filter is then padded to half of every block.
  const auto block = static_cast<std::int32_t>(
      entries.read("BlockSize", [](std::string_view text) { return parse_integer(text, 2, 1024); }));
  sparse.assumed = {block / 2, block};
  sparse.patterns = {sparse.assumed};
}

void warn_of_switches(const Entries& entries, std::vector<std::string>& warnings) {
  constexpr std::array<std::array<std::string_view, 2>, 3> kSwitches{{
      {"IfmapCustomLayout", "the layout causes no bank conflicts here"},
      {"FilterCustomLayout", "the layout causes no bank conflicts here"},
      {"UseRamulatorTrace", "DRAM has a fixed bandwidth and no latency here"},
  }};
  for (const auto& [key, instead] : kSwitches) {
    if (!entries.has(key) || !entries.read(key, parse_boolean)) continue;
    warnings.push_back(fmt::format("{}: {} is not modelled; {}", entries.place(key), key, instead));
  }
}

}  // namespace

Hardware read_scalesim_config(const TextFile& file) {
  constexpr std::array<std::string_view, 3> kShortNames{"ws", "os", "is"};
  constexpr std::int64_t kMostScaleSimLanes = 1 << 16;
  Hardware hardware{.name = file.name(), .clock_hz = kClockHz, .mapping = MappingPolicy::fixed_folds};
  const Entries entries(file, hardware.file_warnings);
  if (entries.has("run_name")) {
    hardware.run_name = entries.read("run_name", [](std::string_view text) { return std::string(text); });
  }
  hardware.array.rows = entries.count("ArrayHeight", kMostScaleSimLanes);
  hardware.array.columns = hardware.array.vector_lanes = entries.count("ArrayWidth", kMostScaleSimLanes);
  hardware.array.dataflow = static_cast<Dataflow>(entries.choice("Dataflow", kShortNames));
  read_memories(entries, hardware);
  read_link(entries, hardware.link);
  read_sparsity(entries, hardware);
  warn_of_switches(entries, hardware.file_warnings);

  // The file describes an array alone, so a model's other common layers get one vector lane for each column.
  for (std::size_t kind = 0; kind < kOpTraits.size(); ++kind) {
    hardware.operators[kind].supported = kOpTraits[kind].has(OpTraits::kBasic);
  }
  return hardware;
}

}  // namespace ledge
