#pragma once

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

// For reading the answers of `advise` and `estimate`.
namespace ledge::test {

using Json = nlohmann::json;

inline Json run_json(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = ledge(arguments);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return Json::parse(outcome.out);
}

inline std::string question(const std::string& name) {
  return (source_dir() / "examples/questions" / (name + ".yaml")).string();
}

/// The first item of `list` that has this value. Throws if none has.
inline Json where(const Json& list, const std::string& key, const std::string& value) {
  for (const Json& item : list) {
    if (item.value(key, "") == value) return item;
  }
  throw std::runtime_error("no item has " + key + " = " + value);
}

inline std::vector<std::string> column(const Json& list, const std::string& key) {
  std::vector<std::string> values;
  for (const Json& item : list) values.push_back(item.value(key, ""));
  return values;
}

inline Json change(const Json& advice, const std::string& kind) { return where(advice.at("changes"), "kind", kind); }

inline double steady_ms(const Json& figures) { return figures.at("latency_ms").at("steady"); }

}  // namespace ledge::test
