#include "report/mapping.hpp"
#include "report/json/document.hpp"
#include "report/words/rules.hpp"

namespace ledge {
namespace {

Json violation_json(const Violation& violation, const Evaluation& evaluation) {
  Json json;
  json["layer"] = layer_name(evaluation.graph(), violation.layer);
  json["fault"] = to_string(violation.fault);
  if (violation.loop) json["loop"] = kLoopNames[slot(*violation.loop)];
  if (violation.memory) json["memory"] = evaluation.hardware->memories[*violation.memory].name;
  json["needed"] = violation.needed;
  json["available"] = violation.available;
  if (violation.cycle) json["cycle"] = *violation.cycle;
  if (violation.address) json["address"] = *violation.address;
  json["message"] = describe(violation, evaluation);
  return json;
}

Json price_json(const Summary& summary) {
  Json json;
  json["cycles"] = summary.amounts[Account::cycles];
  json["off_chip_bytes"] = summary.off_chip_bytes;
  json["energy_pj"] = summary.energy_pj;
  json["latency_ms"] = to_milliseconds(summary.amounts[Account::latency_ns]);
  return json;
}

}  // namespace

std::string mapping_check_json(const MappingCheck& check) {
  const Graph& graph = check.given.graph();
  Json json = new_document();
  json["model"] = graph.name;
  json["config"] = check.given.hardware->name;
  json["mapping"] = check.mapping_name;
  json["valid"] = check.valid();
  json["violations"] = Json::array();
  for (const Violation& violation : check.violations)
    json["violations"].push_back(violation_json(violation, check.given));
  json["executed_layers"] = check.executed_layers;
  json["unexecuted_layers"] = Json::array();
  for (const LayerId layer : check.unexecuted_layers) json["unexecuted_layers"].push_back(layer_name(graph, layer));
  if (!check.valid()) return to_text(json);

  json["given"] = price_json(check.totals);
  json["best"] = price_json(check.best);
  json["lower_bound"] = {{"cycles", check.bound.cycles()}, {"off_chip_bytes", check.bound.off_chip_bytes}};
  json["layers"] = Json::array();
  for (const CheckedLayer& layer : check.layers) {
    json["layers"].push_back(
        {{"name", layer_name(graph, layer.layer)},
         {"cycles", {{"given", layer.given}, {"best", layer.best}, {"lower_bound", layer.bound}}}});
  }
  return to_text(json);
}

}  // namespace ledge
