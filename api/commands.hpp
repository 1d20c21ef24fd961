#pragma once

#include <string>
#include <vector>

#include "api/session.hpp"

// ledge's commands, for the fronts. A front fills in a task with what its user gave, still as text, and calls
// `perform`, which loads, runs, writes the files and reports. An empty string is a value that was not given.
namespace ledge {

/// Limits that a prediction must keep.
struct Limits {
  std::string max_latency;
  std::string max_streamed;
  bool require_accelerator = false;
};

struct EstimateTask {
  Request request;
  Limits limits;
  std::string max_file;
  bool require_likely = false;
  std::string baseline;
  std::string tolerance;  ///< Against the baseline.
  std::string mapping;
  std::string segments;
  bool all_layers = false;
  // Files to write.
  std::string html;
  std::string emit_mapping;
  std::string trace;
  std::string report_folder;
  // For those who come from SCALE-Sim.
  std::string topology;
  std::string layout;
  std::string save_traces;
};

struct SweepTask {
  Request request;
  std::string plan;
  std::vector<std::string> where;
  std::vector<std::string> pareto;
  std::string rates;
  std::string shard;
  std::string jobs;
  std::string csv;  ///< "-" makes the rows the report.
  std::string html;
  bool resume = false;
  bool chart = false;  ///< Whether a text report draws one.
};

struct ExplainTask {
  Request request;
};

struct AdviseTask {
  Request request;
  Limits limits;
  std::string max_file;
  std::string near;
  std::string rates;
};

struct FixTask {
  Request request;
  std::string output;
  std::vector<std::string> only;
  std::vector<std::string> skip;
};

struct CompareTask {
  Request request;
  std::string html;
};

struct CheckTask {
  Request request;
  std::string mapping;
  std::string against;
  std::vector<std::string> tolerances;
};

struct ScheduleTask {
  Request request;
  std::string mapping;
};

struct InspectTask {
  Request request;
  std::string file;
};

struct CalibrateTask {
  Request request;
  std::string table;
  std::string output;
  std::vector<std::string> fit;  ///< Hardware keys; each may hold several, with commas between.
};

struct MergeTask {
  std::vector<std::string> shards;
  std::string csv;
};

struct ImportTask {
  std::string tool;  ///< Whose files they are.
  std::vector<std::string> files;
  std::string output;  ///< A folder.
};

struct ArrayTask {
  Request request;
  std::string product;  ///< MxKxN.
  std::string vcd;
};

struct ListTask {
  std::string name;
};

struct ShowConfigTask {
  Request request;
};

struct SchemaTask {
  std::string format;
};

Outcome perform(EstimateTask task, Session& session);
Outcome perform(SweepTask task, Session& session);
Outcome perform(ExplainTask task, Session& session);
Outcome perform(AdviseTask task, Session& session);
Outcome perform(FixTask task, Session& session);
Outcome perform(CompareTask task, Session& session);
Outcome perform(CheckTask task, Session& session);
Outcome perform(ScheduleTask task, Session& session);
Outcome perform(InspectTask task, Session& session);
Outcome perform(CalibrateTask task, Session& session);
Outcome perform(const MergeTask& task, Session& session);
Outcome perform(const ImportTask& task, Session& session);
Outcome perform(ArrayTask task, Session& session);
Outcome perform(const ListTask& task, Session& session);
Outcome perform(ShowConfigTask task, Session& session);
Outcome perform(const SchemaTask& task, Session& session);

}  // namespace ledge
