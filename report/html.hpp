#pragma once

#include "analysis/comparison.hpp"

// Reports as one page that opens offline. The views in web/views draw the data that these functions put in it.
namespace ledge {

std::string estimate_html(const Evaluation& evaluation);
std::string comparison_html(const Comparison& comparison);

/// The data alone, for the explorer.
std::string explanation_page_data(const Explanation& explanation);

}  // namespace ledge
