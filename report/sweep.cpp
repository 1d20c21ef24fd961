#include "report/sweep.hpp"

#include <utility>

#include "report/html/sweep.hpp"
#include "report/json/sweep.hpp"
#include "report/text/sweep.hpp"
#include "sweeps/stored/csv.hpp"

namespace ledge {

struct SweepReport::Parts {
  const Sweep& sweep;
  SweepStyle style;
  std::ostream& out;
  std::optional<SweepCsv> csv;
  std::optional<SweepJson> json;
  std::optional<SweepPage> page;
  CliffCauses causes;
  bool started = false;

  void start() {
    if (std::exchange(started, true)) return;
    if (csv) out << csv->header();
    if (json) json->start();
  }
};

SweepReport::SweepReport(const Sweep& sweep, SweepStyle style, std::ostream& out)
    : parts_(new Parts{sweep, style, out}) {
  if (style.page) parts_->page.emplace(sweep);
  if (style.format == SweepFormat::csv) parts_->csv.emplace(sweep);
  if (style.format == SweepFormat::json) parts_->json.emplace(sweep, out);
}

SweepReport::~SweepReport() = default;

bool SweepReport::lists_cliffs() const { return parts_->json || parts_->page; }

bool SweepReport::wants_shares() const { return parts_->page && parts_->page->wants_shares(); }

void SweepReport::add(std::span<const Row> rows) {
  Parts& parts = *parts_;
  parts.start();
  for (const Row& row : rows) {
    if (parts.page) parts.page->add(row);
    if (parts.json) parts.json->add(row);
  }
  if (parts.csv) parts.out << parts.csv->lines(rows);
  if (!parts.out) throw InputError("the output could not be written; check the disk or the pipe");
}

std::vector<PlacedCliff> SweepReport::cliffs_to_explain(const SweepResult& result) const {
  if (parts_->page) return parts_->page->cliffs_to_explain(result);
  std::vector<PlacedCliff> cliffs;
  if (parts_->csv) return cliffs;
  for (const Finding& finding : result.findings) {
    if (parts_->json || cliffs.size() < kListedFindings) cliffs.push_back({finding.largest_at, finding.largest});
  }
  return cliffs;
}

void SweepReport::add(const PlacedCliff& cliff, const Explanation& explanation) {
  parts_->causes[cliff.point] = describe_cause(cliff.cliff, explanation);
  if (parts_->page) parts_->page->add(cliff.point, explanation);
}

void SweepReport::finish(const SweepResult& result) {
  Parts& parts = *parts_;
  parts.start();
  if (parts.json) parts.json->finish(result, parts.causes);
  if (parts.style.format == SweepFormat::text)
    parts.out << sweep_text(parts.sweep, result, parts.causes, parts.style.chart);
}

std::string SweepReport::page(const SweepResult& result) const {
  return parts_->page ? parts_->page->finish(result, parts_->causes) : "";
}

}  // namespace ledge
