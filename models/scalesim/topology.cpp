#include "models/scalesim/topology.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/csv.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::array<std::string_view, 7> kConvColumns{"IFMAP Height", "IFMAP Width", "Filter Height", "Filter Width",
                                                       "Channels",     "Num Filter",  "Strides"};
constexpr std::array<std::string_view, 3> kGemmColumns{"M", "N", "K"};

bool has_number(const CsvRow& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) { return to_number(cell).has_value(); });
}

/// A spreadsheet takes 2:4 for a time, and saves it as 02:04:00.
std::string_view as_typed(std::string_view ratio) {
  return std::ranges::count(ratio, ':') == 2 && ratio.ends_with(":00") ? ratio.substr(0, ratio.size() - 3) : ratio;
}

/// Where the header has each of `names`; nothing unless it has them all.
std::optional<std::vector<std::size_t>> find_columns(const CsvRow& header, std::span<const std::string_view> names) {
  const std::vector<std::string_view> cells(header.cells.begin(), header.cells.end());
  std::vector<std::size_t> columns;
  for (const std::string_view name : names) {
    const auto column = find_name(name, cells);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  return columns;
}

class TopologyReader {
 public:
  TopologyReader(const TextFile& file, std::string_view form) : table_(read_csv(file)) {
    graph_.name = file.name();
    const auto first =
        std::ranges::find_if(table_.rows, [](const CsvRow& r) { return r.cells.size() > 1 && has_number(r); });
    if (first == table_.rows.end()) {
      throw InputError("{}: has no layers; a row is 'name, {}' or 'name, M, N, K'", file.name(), join(kConvColumns));
    }
    // Titles may stand above the header and below it.
    const auto width = [](const CsvRow& row) { return row.cells.size(); };
    if (first != table_.rows.begin()) header_ = *std::ranges::max_element(table_.rows.begin(), first, {}, width);
    choose_form(form, *first);
    choose_columns();
  }

  Graph read() {
    for (const CsvRow& row : table_.rows) {
      if (row.line <= header_.line || row.cells == header_.cells) continue;
      if (row.cells.size() > 1) {
        gemm_ ? add_gemm(row) : add_conv(row);
      } else if (!graph_.operators.empty()) {
        warn_once(row, "a row with a name and no sizes is taken for a title");
      }
    }
    for (const CsvRow& row : table_.comments) {
      if (std::ranges::all_of(columns_,
                              [&](std::size_t column) { return to_integer(cell(row, column)).has_value(); })) {
        warn_once(row,
                  "a row that starts with '#' is skipped; SCALE-Sim reads it as a layer, so quote its name to keep it");
      }
    }
    if (graph_.operators.empty()) throw InputError("{}: has no layers below its header", graph_.name);
    return std::move(graph_);
  }

 private:
  void choose_form(std::string_view form, const CsvRow& first) {
    constexpr std::array<std::string_view, 2> kForms{"conv", "gemm"};
    const bool gemm_header = find_columns(header_, kGemmColumns).has_value();
    const bool narrow = std::max(header_.cells.size(), first.cells.size()) <= kGemmColumns.size() + 2;
    gemm_ = form.empty() ? gemm_header || narrow : choose_name("form", form, kForms) == 1;
    if (gemm_ && find_columns(header_, kConvColumns)) {
      fail(header_, "the header is of the convolution form; drop '-i gemm'");
    }
    if (!gemm_ && gemm_header) fail(header_, "the header is of the GEMM form; drop '-i conv'");
    names_ = gemm_ ? std::span<const std::string_view>(kGemmColumns) : kConvColumns;
  }

  void choose_columns() {
    columns_.resize(names_.size());
    std::iota(columns_.begin(), columns_.end(), 1);
    const auto named = find_columns(header_, names_);
    if (!named || *named == columns_) return;
    columns_ = *named;
    warn_once(header_, "the columns are read by their names; SCALE-Sim would read them by position");
    while (std::ranges::count(columns_, name_column_) > 0) ++name_column_;
  }

  [[noreturn]] void fail(const CsvRow& row, std::string_view message) const {
    throw InputError("{}:{}: {}", graph_.name, row.line, message);
  }

  void warn_once(const CsvRow& row, std::string_view message) {
    if (warned_.insert(message).second)
      graph_.warnings.push_back(fmt::format("{}:{}: {}", graph_.name, row.line, message));
  }

  static std::string_view cell(const CsvRow& row, std::size_t column) {
    return column < row.cells.size() ? std::string_view(row.cells[column]) : "";
  }

  std::int64_t extent(const CsvRow& row, std::size_t column, std::string_view name) const {
    const std::string_view text = cell(row, column);
    if (text.empty()) fail(row, fmt::format("'{}' is missing; a row is 'name, {}'", name, join(names_)));
    const auto value = to_integer(trim(text.substr(0, text.find('#'))));
    const bool thousands = text.size() > 4 && text.ends_with(".000");  // It may mean 2 or 2000.
    if (value && !thousands && *value >= 1 && *value <= limits::kExtent) return *value;
    fail(row, fmt::format("'{}' is '{}'; give a whole number from 1 to {}", name, text, limits::kExtent));
  }

  template <std::size_t Count>
  std::array<std::int64_t, Count> extents(const CsvRow& row) const {
    std::array<std::int64_t, Count> values{};
    for (std::size_t i = 0; i < Count; ++i) values[i] = extent(row, columns_[i], names_[i]);
    return values;
  }

  /// The cell after the last column is a sparsity ratio in version 3, and the horizontal stride in version 2.
  std::optional<std::int64_t> read_extra(const CsvRow& row, Attributes& attributes) {
    const std::size_t column = std::max(name_column_, std::ranges::max(columns_)) + 1;
    const std::string_view text = cell(row, column);
    const std::string title = to_lower(cell(header_, column));
    if (text.empty() || text.starts_with('#') || text == "1:1") return std::nullopt;
    if (text.find(':') != std::string_view::npos) {
      try {
        attributes.sparsity = parse_sparsity(as_typed(trim(text.substr(0, text.find('#')))));
      } catch (const InputError& error) {
        fail(row, error.what());
      }
    } else if (title.find("batch") != std::string::npos) {
      warn_once(row, "the batch column is ignored, as in SCALE-Sim; use --batch");
    } else if (!gemm_ && to_integer(text) && (title.empty() || title.find("stride") != std::string::npos)) {
      warn_once(row, "the ninth cell is read as the horizontal stride, as in SCALE-Sim 2");
      return extent(row, column, "Strides");
    } else {
      warn_once(row, "cells after the last column are ignored");
    }
    return std::nullopt;
  }

  TensorId add_tensor(const CsvRow& row, std::string name, const Shape& shape, bool constant) {
    const double elements = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
    if (elements > static_cast<double>(limits::kTensorElements)) {
      fail(row,
           fmt::format("a tensor of {} is past the limit of {} elements", to_string(shape), limits::kTensorElements));
    }
    graph_.tensors.push_back({.name = std::move(name), .shape = shape, .constant = constant, .scales = 1});
    return static_cast<TensorId>(graph_.tensors.size()) - 1;
  }

  void add_layer(const CsvRow& row, std::string name, Operator op, const std::array<Shape, 3>& shapes) {
    if (std::ssize(graph_.operators) == limits::kOperators) {
      fail(row, fmt::format("more than {} layers, the limit", limits::kOperators));
    }
    if (same_name(name, "total") || same_name(name, "sum"))
      warn_once(row, "this row looks like a total, and is read as a layer");
    if (name.empty()) name = fmt::format("line{}", row.line);
    while (!used_names_.insert(name).second) name += fmt::format("@{}", row.line);
    op.inputs = {add_tensor(row, name + "/ifmap", shapes[0], false),
                 add_tensor(row, name + "/filter", shapes[1], true)};
    op.outputs = {add_tensor(row, name + "/ofmap", shapes[2], false)};
    op.name = std::move(name);
    graph_.inputs.push_back(op.inputs[0]);
    graph_.outputs.push_back(op.outputs[0]);
    graph_.operators.push_back(std::move(op));
  }

  void add_gemm(const CsvRow& row) {
    const auto [m, n, k] = extents<kGemmColumns.size()>(row);
    Operator op{.kind = OpKind::fully_connected};
    read_extra(row, op.attributes);
    add_layer(row, std::string(cell(row, name_column_)), op, {{{m, k}, {n, k}, {m, n}}});
  }

  void add_conv(const CsvRow& row) {
    const auto [height, width, kernel_rows, kernel_columns, channels, filters, stride] =
        extents<kConvColumns.size()>(row);
    if (kernel_rows > height || kernel_columns > width) {
      fail(row, fmt::format("the {}x{} filter is larger than the {}x{} IFMAP; add the padding to the IFMAP",
                            kernel_rows, kernel_columns, height, width));
    }
    Operator op{.kind = OpKind::conv_2d};
    const std::int64_t column_stride = read_extra(row, op.attributes).value_or(stride);
    op.attributes.row_stride = static_cast<std::int32_t>(stride);
    op.attributes.column_stride = static_cast<std::int32_t>(column_stride);
    op.attributes.round_up = true;

    // "DP" in a name asks for one layer a channel.
    const std::string name(cell(row, name_column_));
    const bool by_channel = name.find("DP") != std::string::npos;
    const std::int64_t depth = by_channel ? 1 : channels;
    const std::array<Shape, 3> shapes{{{1, height, width, depth},
                                       {filters, kernel_rows, kernel_columns, depth},
                                       {1, ceil_div(height - kernel_rows, stride) + 1,
                                        ceil_div(width - kernel_columns, column_stride) + 1, filters}}};
    if (!by_channel) return add_layer(row, name, op, shapes);
    for (std::int64_t i = 0; i < channels; ++i) add_layer(row, fmt::format("{:.200}Channel_{}", name, i), op, shapes);
  }

  CsvTable table_;
  CsvRow header_;
  bool gemm_ = false;
  std::span<const std::string_view> names_;
  std::vector<std::size_t> columns_;  ///< Of each of `names_`.
  std::size_t name_column_ = 0;
  std::set<std::string> used_names_;
  std::set<std::string_view> warned_;
  Graph graph_;
};

}  // namespace

Graph read_topology(const TextFile& file, std::string_view form) { return TopologyReader(file, form).read(); }

}  // namespace ledge
