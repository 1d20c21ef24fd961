#pragma once

#include "analysis/components.hpp"
#include "report/json/document.hpp"

// A page's data is private to it. web/views/data.ts gives its types, and says what each key means.
namespace ledge {

/// On one line. Bytes that are not UTF-8 are replaced.
std::string page_text(const Json& data);

/// The whole HTML file around `data`, which is JSON.
std::string render_page(std::string_view data);

Json estimate_data(const Evaluation& evaluation);
/// The buffers of each memory that has any.
Json memories_data(const Evaluation& evaluation);
Json explanation_data(const Explanation& explanation);

Json parts_data(std::span<const Component> parts);

/// One of the totals of a point, as a page lists them beside its latency.
struct PageFigure {
  std::string_view name;
  std::string_view unit;
  double value = 0;
};

/// The same names for every point; a figure that means nothing on its hardware is 0.
std::vector<PageFigure> page_figures(const Evaluation& evaluation);

}  // namespace ledge
