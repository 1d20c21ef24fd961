#include "report/words/rules.hpp"

#include <fmt/format.h>

#include "configs/dataflow.hpp"
#include "report/words/names.hpp"
#include "report/words/rule_table.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// The first operand that is computed at run time, or else the first.
TensorId main_tensor(const std::vector<TensorId>& operands, const SizedGraph& sized) {
  for (const TensorId tensor : operands) {
    if (tensor != kNoTensor && sized.roles[tensor] == TensorRole::activation) return tensor;
  }
  return operands.empty() ? kNoTensor : operands.front();
}

std::string shape_of(TensorId tensor, const SizedGraph& sized) {
  return tensor == kNoTensor ? "its tensor" : to_string(sized.file_shape(tensor));
}

std::string_view blamed_name(const Operator& op, Rule rule) {
  return rule == Rule::unreadable_operator && op.wrapper ? traits_of(*op.wrapper).name : op_name(op);
}

}  // namespace

std::string_view label(Rule rule) { return words_for(rule).label; }

std::string describe(const Decision& decision, const SizedGraph& sized) {
  const Graph& graph = *sized.graph;
  const Operator* const op = decision.layer == kWholeModel ? nullptr : &graph.operators[decision.layer];
  const TensorId input = op == nullptr ? kNoTensor : main_tensor(op->inputs, sized);
  const TensorId output = op == nullptr ? kNoTensor : main_tensor(op->outputs, sized);
  const TensorId tensor = decision.tensor == kNoTensor ? output : decision.tensor;
  const bool named = tensor != kNoTensor;
  std::string sentence = fmt::format(
      fmt::runtime(words_for(decision.rule).sentence_for(decision.choice)),
      fmt::arg("op", op == nullptr ? "model" : blamed_name(*op, decision.rule)),
      fmt::arg("tensor", named ? "'" + tensor_label(graph, tensor) + "'" : "a tensor"),
      fmt::arg("type", named ? to_string(graph.tensors[tensor].type) : "unknown"),
      fmt::arg("shape", shape_of(tensor, sized)), fmt::arg("input", shape_of(input, sized)),
      fmt::arg("output", shape_of(output, sized)), fmt::arg("needed", format_bytes(decision.needed)),
      fmt::arg("available", format_bytes(decision.available)), fmt::arg("count", format_count(decision.needed)),
      fmt::arg("dataflow",
               decision.rule == Rule::dataflow ? replace_all(kDataflowNames[decision.needed], "_", "-") : ""),
      fmt::arg("limit", format_count(decision.available)));
  if (decision.rule == Rule::relayout_matrix && decision.assumed && decision.available > 0) {
    sentence += fmt::format(" It is split into blocks of {}, as in the one known file with so large a matrix.",
                            format_bytes(decision.available));
  }
  if (decision.assumed) sentence += " (Assumed, and not confirmed for this case.)";
  return sentence;
}

}  // namespace ledge
