#include "analysis/layer_timings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/csv.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

constexpr std::string_view kLayerName = "layer";
constexpr std::array<std::string_view, 3> kProductColumns{"M", "K", "N"};
constexpr std::array<Loop, 3> kProductLoops{Loop::rows, Loop::channels, Loop::filters};
constexpr auto kConvolutionColumns = std::to_array<std::string_view>(
    {"channels", "filters", "size", "height", "width", "kernel", "stride", "padding", "groups"});
constexpr auto kOtherColumns =
    std::to_array<std::string_view>({"layer", "batch", "type", "order", "hold", "partial_sums", "set"});
constexpr auto kTimeColumns = std::to_array<std::string_view>({"cycles", "latency_ms", "latency_us", "latency_ns"});
constexpr std::array<double, 4> kMillisecondsIn{0, 1, 1e-3, 1e-6};

std::string tile_column(std::string_view loop) { return fmt::format("tile_{}", loop); }

std::span<const std::string_view> known_columns() {
  static const std::vector<std::string> tiles = [] {
    std::vector<std::string> names;
    std::ranges::transform(kLoopNames, std::back_inserter(names), tile_column);
    std::ranges::transform(kProductColumns, std::back_inserter(names), tile_column);
    return names;
  }();
  static const std::vector<std::string_view> all = [] {
    std::vector<std::string_view> names(tiles.begin(), tiles.end());
    names.insert(names.end(), kProductColumns.begin(), kProductColumns.end());
    names.insert(names.end(), kConvolutionColumns.begin(), kConvolutionColumns.end());
    names.insert(names.end(), kOtherColumns.begin(), kOtherColumns.end());
    names.insert(names.end(), kTimeColumns.begin(), kTimeColumns.end());
    return names;
  }();
  return all;
}

/// Where each known column lies.
struct TimingsHeader {
  std::map<std::string_view, std::size_t> cells;
  std::vector<std::string> unknown;
  std::string_view repeated;

  explicit TimingsHeader(const CsvRow& row) {
    for (std::size_t cell = 0; cell < row.cells.size(); ++cell) {
      const std::string name = replace_all(replace_all(row.cells[cell], "(", ""), ")", "");
      const auto column = find_name(same_name(name, "ms") ? "latency_ms" : name, known_columns());
      if (!column && !name.empty()) unknown.push_back(row.cells[cell]);
      if (column && !cells.emplace(known_columns()[*column], cell).second) repeated = known_columns()[*column];
    }
  }

  bool has(std::string_view column) const { return cells.contains(column); }

  bool is_of_layers() const {
    const auto is_model = [](const std::string& name) { return same_name(name, "model"); };
    if (has("latency_ms") && std::ranges::any_of(unknown, is_model)) return false;
    return cells.size() > 1 && (has("M") || has("K") || has("N") || has("channels") || has("filters"));
  }
};

/// The words of a cell that holds a list.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators = " ,;+>[]") {
  std::vector<std::string_view> words = split(text, separators);
  std::erase(words, "");
  return words;
}

/// Whether a number may have a point between its thousands, as in "301.400".
bool may_be_grouped(std::string_view text) {
  const std::size_t point = text.find('.');
  return point <= 3 && text.size() == point + 4 && text.find_first_not_of("0123456789.") == std::string_view::npos;
}

class RowReader {
 public:
  RowReader(const CsvRow& row, const TimingsHeader& header, char separator)
      : row_(row), header_(header), separator_(separator) {}

  LayerTiming read(const std::string& place, std::map<std::string, Model>& models) const {
    const auto filled = [this](std::string_view column) { return !cell(column).empty(); };
    const bool is_product = std::ranges::any_of(kProductColumns, filled);
    if (is_product == (filled("channels") || filled("filters"))) {
      throw InputError("give either M, K and N for a product, or size, channels and filters for a convolution");
    }
    const std::string text = fmt::format("{{{}, type: {}}}", is_product ? product() : convolution(),
                                         yaml_scalar(filled("type") ? cell("type") : "int8"));
    auto model = models.find(text);
    if (model == models.end()) model = models.emplace(text, parse_model("layer.yaml", text)).first;
    LayerTiming timing{.place = place,
                       .layer = filled("layer") ? std::string(cell("layer")) : shape(is_product),
                       .model = model->second,
                       .mapping = mapping(place, is_product),
                       .settings = settings()};
    read_time(timing);
    return timing;
  }

 private:
  std::string_view cell(std::string_view column) const {
    const auto found = header_.cells.find(column);
    if (found == header_.cells.end() || found->second >= row_.cells.size()) return {};
    return row_.cells[found->second];
  }

  static std::int64_t count_in(std::string_view column, std::string_view text) {
    const auto value = to_integer(text);
    if (value && !may_be_grouped(text) && *value >= 1 && *value <= limits::kExtent) return *value;
    throw InputError("{} is '{}'; give a whole number from 1 to {}", column, text, limits::kExtent);
  }

  std::int64_t count(std::string_view column) const { return count_in(column, cell(column)); }
  std::int64_t count_or_one(std::string_view column) const { return cell(column).empty() ? 1 : count(column); }

  /// "3" or "3x1", as the model format writes it.
  std::string pair(std::string_view column) const {
    const std::vector<std::string_view> sides = split(cell(column).empty() ? "1" : cell(column), "xX");
    if (sides.size() > 2) throw InputError("{} is '{}'; give one side, or ROWSxCOLUMNS", column, cell(column));
    return fmt::format("[{}, {}]", count_in(column, sides.front()), count_in(column, sides.back()));
  }

  std::int64_t side(std::string_view column) const { return count(cell(column).empty() ? "size" : column); }

  std::string product() const {
    return fmt::format("input: [{}, {}, {}], layers: [{{op: dense, name: {}, units: {}, bias: false}}]",
                       count_or_one("batch"), count("M"), count("K"), kLayerName, count("N"));
  }

  std::string convolution() const {
    constexpr std::array<std::string_view, 2> kPaddings{"same", "valid"};
    const std::size_t padding = cell("padding").empty() ? 0 : choose_name("padding", cell("padding"), kPaddings);
    return fmt::format(
        "input: [{}, {}, {}, {}], layers: [{{op: conv, name: {}, filters: {}, kernel: {}, stride: {}, padding: {}, "
        "groups: {}, bias: false}}]",
        count_or_one("batch"), side("height"), side("width"), count("channels"), kLayerName, count("filters"),
        pair("kernel"), pair("stride"), kPaddings.at(padding), count_or_one("groups"));
  }

  std::string shape(bool is_product) const {
    if (is_product) return fmt::format("{}x{}x{}", count("M"), count("K"), count("N"));
    return fmt::format("{}x{}x{} to {}, kernel {}, stride {}", side("height"), side("width"), count("channels"),
                       count("filters"), pair("kernel"), pair("stride"));
  }

  /// The loops of `order`, which for a product may also be letters, as in "NMK".
  std::vector<Loop> order(bool is_product) const {
    std::vector<Loop> loops;
    for (const std::string_view word : words_of(cell("order"))) {
      if (!is_product || word.find_first_not_of("MKNmkn") != std::string_view::npos) {
        loops.push_back(kLoops.at(choose_name("loop in order", word, kLoopNames)));
        continue;
      }
      for (std::size_t i = 0; i < word.size(); ++i) {
        loops.push_back(kProductLoops.at(choose_name("loop in order", word.substr(i, 1), kProductColumns)));
      }
    }
    for (const Loop loop : loops) {
      if (std::ranges::count(loops, loop) > 1) throw InputError("order has {} twice", kLoopNames[slot(loop)]);
    }
    return loops;
  }

  std::shared_ptr<const Mapping> mapping(const std::string& place, bool is_product) const {
    LayerMapping layer{.name = std::string(kLayerName), .place = place, .tiled = true, .order = order(is_product)};
    const auto read_tile = [&](std::string_view name, Loop loop) {
      const std::string column = tile_column(name);
      if (cell(column).empty()) return;
      layer.tile[slot(loop)] = same_name(cell(column), "all") ? limits::kTensorElements : count(column);
    };
    for (const Loop loop : kLoops) read_tile(kLoopNames[slot(loop)], loop);
    for (std::size_t i = 0; i < kProductLoops.size(); ++i) {
      if (!is_product && !cell(tile_column(kProductColumns.at(i))).empty()) {
        throw InputError("tile_{} is for a product; name a convolution's loops, as in tile_filters",
                         kProductColumns.at(i));
      }
      read_tile(kProductColumns.at(i), kProductLoops.at(i));
    }
    for (const std::string_view word : words_of(cell("hold"))) {
      constexpr std::array<std::string_view, 3> kHeld{"inputs", "weights", "none"};
      std::array<bool, 2> held = layer.hold.value_or(std::array<bool, 2>{});
      if (const std::size_t operand = choose_name("operand in hold", word, kHeld); operand < 2) held.at(operand) = true;
      layer.hold = held;
    }
    if (!cell("partial_sums").empty()) {
      constexpr std::array<std::string_view, 2> kPlaces{"off_chip", "on_chip"};
      layer.sums_on_chip = choose_name("place of partial_sums", cell("partial_sums"), kPlaces) == 1;
    }
    if (layer.tile == ByLoop<std::int64_t>{} && layer.order.empty() && !layer.hold && !layer.sums_on_chip) return {};
    return std::make_shared<const Mapping>(Mapping{{StageMapping{.place = place, .layers = {layer}}}});
  }

  /// A word without '=' goes on with the value before it, as in "size=64 KiB".
  std::vector<Setting> settings() const {
    std::vector<std::string> typed;
    for (const std::string_view word : words_of(cell("set"), " ,;")) {
      const bool goes_on = !typed.empty() && (word.find('=') == std::string_view::npos || word.starts_with('='));
      (goes_on ? typed.back() : typed.emplace_back()).append(" ").append(word);
    }
    std::vector<Setting> parsed;
    for (const std::string& text : typed) {
      if (text.find('=') == std::string::npos) throw InputError("set is '{}'; write KEY=VALUE", cell("set"));
      parsed.push_back(parse_setting(text));
      parsed.back().place = "set";
    }
    return parsed;
  }

  void read_time(LayerTiming& timing) const {
    const auto filled = [this](std::string_view column) { return !cell(column).empty(); };
    if (std::ranges::count_if(kTimeColumns, filled) != 1) {
      throw InputError("give its time in exactly one of {}", join(kTimeColumns));
    }
    const auto unit = static_cast<std::size_t>(std::ranges::find_if(kTimeColumns, filled) - kTimeColumns.begin());
    const std::string_view text = cell(kTimeColumns.at(unit));
    // Where the comma is not the separator, it may be the decimal mark of a latency. Cycles have none.
    const double time = to_number(separator_ == ',' || unit == 0 ? text : replace_all(text, ",", ".")).value_or(0);
    const double least = unit == 0 ? 1 : kMillisecondsIn.back() / kMillisecondsIn.at(unit);
    if (!std::isfinite(time) || time < least || (unit == 0 && may_be_grouped(text))) {
      throw InputError("{} is '{}'; give a number of at least {:g}, without thousands separators",
                       kTimeColumns.at(unit), text, least);
    }
    timing.cycles = unit == 0 ? time : 0;
    timing.latency_ms = time * kMillisecondsIn.at(unit);
  }

  const CsvRow& row_;
  const TimingsHeader& header_;
  char separator_;
};

}  // namespace

std::optional<std::vector<LayerTiming>> read_layer_timings(const TextFile& file, Loader& loader) {
  const CsvTable table = read_csv(file);
  const auto top =
      std::ranges::find_if(table.rows, [](const CsvRow& row) { return TimingsHeader(row).is_of_layers(); });
  if (top == table.rows.end()) return std::nullopt;
  const TimingsHeader header(*top);
  if (!header.repeated.empty()) {
    throw InputError("{}:{}: the column {} appears twice; keep one", file.name(), top->line, header.repeated);
  }
  for (const std::string& name : header.unknown) {
    loader.warn(fmt::format("{}:{}: the column '{}' is ignored; the nearest that counts is '{}'", file.name(),
                            top->line, name, nearest_name(name, known_columns())));
  }
  const std::span rows(top + 1, table.rows.end());
  if (rows.empty() || rows.size() > kMostLayerTimings) {
    throw InputError("{}: it has {} measurements; give 1 to {}", file.name(), rows.size(), kMostLayerTimings);
  }

  std::vector<LayerTiming> timings;
  std::map<std::string, Model> models;
  for (const CsvRow& row : rows) {
    const std::string place = fmt::format("{}:{}", file.name(), row.line);
    try {
      if (row.cells.size() > top->cells.size()) {
        throw InputError("it has more cells than the header; quote a cell that holds a '{}'", table.separator);
      }
      timings.push_back(RowReader(row, header, table.separator).read(place, models));
    } catch (const InputError& error) {
      throw InputError("{}: {}", place, replace_all(error.what(), "layer.yaml:1: ", ""));
    }
    if (same_name(timings.back().layer, "total") || same_name(timings.back().layer, "sum")) {
      loader.warn(place + ": this row looks like a total, and is fitted as a layer; delete it if it is one");
    }
  }
  return timings;
}

}  // namespace ledge
