// The keywords of each Python function. ledge/_keywords.py has their types, and a test holds both to the command line.
#include "python/commands.hpp"

#include <algorithm>
#include <variant>

#include "api/commands.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace ledge::python {
namespace {

using Values = std::vector<std::string>;

struct Binding {
  std::string_view keyword;
  std::variant<bool*, std::string*, Values*> target;
};

using Bindings = std::vector<Binding>;

Bindings operator+(Bindings first, const Bindings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Bindings hardware_of(Request& request) {
  return {{"config", &request.configs}, {"set", &request.settings}, {"clock", &request.clock}};
}

Bindings bindings(Request& request) {
  return hardware_of(request) + Bindings{{"model", &request.models},
                                         {"input", &request.inputs},
                                         {"width", &request.widths},
                                         {"height", &request.heights},
                                         {"size", &request.sizes},
                                         {"batch", &request.batches},
                                         {"dim", &request.dims},
                                         {"assume", &request.reading.readings},
                                         {"form", &request.reading.topology_form},
                                         {"signature", &request.reading.signature},
                                         {"trips", &request.trips},
                                         {"weights", &request.weights},
                                         {"activations", &request.activations},
                                         {"kv_cache", &request.kv_cache},
                                         {"assume_quantized", &request.assume_quantized},
                                         {"multiple_subgraphs", &request.multiple_subgraphs},
                                         {"no_fusion", &request.no_fusion},
                                         {"cut", &request.cut},
                                         {"engine", &request.engine},
                                         {"objective", &request.objective}};
}

Bindings bindings(Limits& limits) {
  return {{"max_latency", &limits.max_latency},
          {"max_streamed", &limits.max_streamed},
          {"require_accelerator", &limits.require_accelerator}};
}

Bindings bindings(EstimateTask& task) {
  const Bindings own{{"mapping", &task.mapping},           {"segments", &task.segments},
                     {"layers", &task.all_layers},         {"html", &task.html},
                     {"emit_mapping", &task.emit_mapping}, {"trace", &task.trace},
                     {"reports", &task.report_folder},     {"topology", &task.topology}};
  const Bindings gates{{"max_file", &task.max_file},
                       {"require_likely", &task.require_likely},
                       {"baseline", &task.baseline},
                       {"tolerance", &task.tolerance}};
  return bindings(task.request) + bindings(task.limits) + gates + own;
}

Bindings bindings(SweepTask& task) {
  const Bindings own{{"plan", &task.plan},   {"where", &task.where},   {"pareto", &task.pareto},
                     {"shard", &task.shard}, {"jobs", &task.jobs},     {"csv", &task.csv},
                     {"html", &task.html},   {"resume", &task.resume}, {"rates", &task.rates}};
  return bindings(task.request) + own;
}

Bindings bindings(ExplainTask& task) { return bindings(task.request); }

Bindings bindings(AdviseTask& task) {
  const Bindings own{{"max_file", &task.max_file}, {"near", &task.near}, {"rates", &task.rates}};
  return bindings(task.request) + bindings(task.limits) + own;
}

Bindings bindings(FixTask& task) {
  return bindings(task.request) + Bindings{{"output", &task.output}, {"only", &task.only}, {"skip", &task.skip}};
}

Bindings bindings(CompareTask& task) { return bindings(task.request) + Bindings{{"html", &task.html}}; }

Bindings bindings(CheckTask& task) {
  const Bindings own{{"mapping", &task.mapping}, {"against", &task.against}, {"tolerance", &task.tolerances}};
  return bindings(task.request) + own;
}

Bindings bindings(ScheduleTask& task) { return bindings(task.request) + Bindings{{"mapping", &task.mapping}}; }

Bindings bindings(InspectTask& task) { return hardware_of(task.request) + Bindings{{"file", &task.file}}; }

Bindings bindings(CalibrateTask& task) {
  return hardware_of(task.request) + Bindings{{"table", &task.table}, {"output", &task.output}, {"fit", &task.fit}};
}

Bindings bindings(MergeTask& task) { return {{"shards", &task.shards}, {"csv", &task.csv}}; }

Bindings bindings(ImportTask& task) { return {{"tool", &task.tool}, {"files", &task.files}, {"output", &task.output}}; }

Bindings bindings(ArrayTask& task) {
  return hardware_of(task.request) + Bindings{{"product", &task.product}, {"vcd", &task.vcd}};
}

Bindings bindings(ListTask& task) { return {{"name", &task.name}}; }

Bindings bindings(ShowConfigTask& task) { return hardware_of(task.request); }

Bindings bindings(SchemaTask& task) { return {{"format", &task.format}}; }

void assign(const Binding& binding, const Values& values) {
  bool* const* const on = std::get_if<bool*>(&binding.target);
  if (values.empty()) {
    if (on == nullptr) throw InputError("it needs a value, not True");
    **on = true;
  } else if (Values* const* const list = std::get_if<Values*>(&binding.target)) {
    **list = values;
  } else if (values.size() > 1) {
    throw InputError("it takes one value, not {}", values.size());
  } else if (on == nullptr) {
    *std::get<std::string*>(binding.target) = values.front();
  } else {
    const std::optional<std::int64_t> number = to_integer(values.front());
    **on = number ? *number > 0 : parse_boolean(values.front());
  }
}

void assign(const Bindings& known, const Keywords& keywords) {
  std::vector<std::string_view> names(known.size());
  std::ranges::transform(known, names.begin(), &Binding::keyword);
  for (const auto& [keyword, values] : keywords) {
    const auto binding = std::ranges::find(known, keyword, &Binding::keyword);
    if (binding == known.end()) {
      throw InputError("unknown keyword '{}', as the command has no --{}; did you mean '{}'?", keyword,
                       replace_all(keyword, "_", "-"), nearest_name(keyword, names));
    }
    try {
      assign(*binding, values);
    } catch (const InputError& error) {
      throw InputError("{}: {}", keyword, error.what());
    }
  }
}

template <typename Task>
Outcome call_with(const Keywords& keywords, Session& session) {
  Task task;
  assign(bindings(task), keywords);
  return perform(task, session);
}

}  // namespace

Outcome call(const std::string& name, const Keywords& keywords, Session& session) {
  static const std::map<std::string, Outcome (*)(const Keywords&, Session&)> kFunctions{
      {"estimate", call_with<EstimateTask>}, {"sweep", call_with<SweepTask>},
      {"explain", call_with<ExplainTask>},   {"advise", call_with<AdviseTask>},
      {"compare", call_with<CompareTask>},   {"check", call_with<CheckTask>},
      {"inspect", call_with<InspectTask>},   {"calibrate", call_with<CalibrateTask>},
      {"merge", call_with<MergeTask>},       {"array", call_with<ArrayTask>},
      {"list", call_with<ListTask>},         {"config_show", call_with<ShowConfigTask>},
      {"schema", call_with<SchemaTask>},     {"schedule", call_with<ScheduleTask>},
      {"fix", call_with<FixTask>},           {"import", call_with<ImportTask>},
  };
  return kFunctions.at(name)(keywords, session);
}

}  // namespace ledge::python
