#pragma once

#include <string>

#include "analysis/evaluation.hpp"
#include "sim/fold_report.hpp"
#include "sim/pe_array.hpp"
#include "sim/timeline.hpp"

namespace ledge {

/// "link_bandwidth".
std::string_view to_string(StallCause cause);

/// Stalls by cause, and the roofline position of the costliest layers or of all.
std::string stalls_text(const Evaluation& evaluation, bool all_layers);

/// A line that names what holds back the layers that multiply; nothing if there are none.
std::string bounds_text(const Evaluation& evaluation);

/// In the trace event format that Perfetto opens.
std::string trace_json(const Timeline& timeline, const Evaluation& evaluation);

struct NamedReport {
  std::string_view file_name;
  std::string text;
};

/// COMPUTE_REPORT.csv, BANDWIDTH_REPORT.csv and DETAILED_ACCESS_REPORT.csv.
std::array<NamedReport, 3> scalesim_reports(std::span<const FoldReport> layers);

std::string pe_check_text(const PeCheck& check);
std::string pe_check_json(const PeCheck& check);

}  // namespace ledge
