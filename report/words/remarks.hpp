#pragma once

#include "advice/diagnosis.hpp"
#include "analysis/profile.hpp"

// What the text and the page say of one evaluation besides its figures. A remark is one item of a list.
namespace ledge {

using Remarks = std::vector<std::string>;

/// "CONV_2D 'stem' #3", or nothing for the whole model.
std::string at_layer(const Decision& decision, const Graph& graph);

/// `more` follows the decision's own sentence.
std::string decision_remark(const Decision& decision, const Evaluation& evaluation, std::string_view more = "");

/// The rule's largest decision, and how many layers share it.
std::string rule_remark(const NotableRule& rule, const Evaluation& evaluation);

/// Why the vendor's compiler may fail; none if it is likely to finish.
Remarks doubt_remarks(const Evaluation& evaluation);

/// The first few of the ways in which the figures may be wrong.
Remarks caveat_remarks(const Evaluation& evaluation);

/// One for each remedy that the blockers have, costliest first, then one for the operators that follow them.
Remarks blocker_remarks(const Diagnosis& diagnosis, const Evaluation& evaluation);

/// One for each of the `costly_rules`.
Remarks cost_remarks(const Evaluation& evaluation);

Remarks assumption_remarks(const Evaluation& evaluation);

/// "A, B and C", of the layers' operators, each once.
std::string operators_phrase(const std::vector<LayerId>& layers, const Graph& graph);

}  // namespace ledge
