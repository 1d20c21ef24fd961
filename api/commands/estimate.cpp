#include "report/estimate.hpp"

#include "analysis/generation.hpp"
#include "api/commands.hpp"
#include "api/commands/engine_outputs.hpp"
#include "api/commands/gatekeeper.hpp"
#include "report/html.hpp"
#include "report/mapping.hpp"
#include "report/vendor.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// Takes in the flags that ledge shares with SCALE-Sim, and what a trace implies.
void complete_request(EstimateTask& task, Loader& loader) {
  if (!task.topology.empty()) task.request.models.push_back(task.topology);
  if (!task.trace.empty()) task.request.engine = "systemc";
  if (!task.layout.empty()) loader.warn("-l: data layouts are not modelled, so the file is ignored");
  if (same_name(task.save_traces, "Y")) loader.warn("-s: address traces are not written; --trace writes a timeline");
}

/// Several models in one cache, or one model on several chips. Each part must pass the gates.
Outcome estimate_deployment(const EstimateTask& task, const Hardware& hardware, const Gatekeeper& gates,
                            Session& session) {
  if (!task.mapping.empty() || !task.emit_mapping.empty()) throw InputError("a mapping is of one model on one chip");
  if (!task.html.empty() || !task.trace.empty() || !task.report_folder.empty()) {
    throw InputError("pages, traces and report files describe one program; give one model, without --segments");
  }
  const Request& request = task.request;
  const std::vector<Model> models = task.segments.empty() ? request.all_models() : std::vector{request.single_model()};
  const Deployment deployment = task.segments.empty()
                                    ? co_compile(models, size_of_each(request, models), hardware, request.run_options())
                                    : compile_segments(models.front(), parse_extent("--segments", task.segments),
                                                       request.single_size(), hardware, request.run_options());
  gates.expect(deployment.parts.size());
  session.out() << (session.wants_json() ? deployment_json(deployment) : deployment_text(deployment, task.all_layers));
  return gates.enforce(deployment.parts, session);
}

Outcome estimate_one(const EstimateTask& task, const Hardware& hardware, const Gatekeeper& gates, Session& session) {
  const Request& request = task.request;
  gates.expect(1);
  const Model model = request.single_model();
  Output html(task.html);
  Output mapping(task.emit_mapping, OutputKind::mapping);
  EngineOutputs engine_outputs(task.trace, task.report_folder);

  Evaluation evaluation;
  if (task.mapping.empty()) {
    evaluation = evaluate(model, request.single_size(), hardware, request.run_options());
  } else {
    MappingCheck check = apply_mapping(model, request.single_size(), hardware, request.run_options(),
                                       session.loader().mapping(task.mapping));
    if (!check.valid()) return {Status::check_failed, {std::string(trim(mapping_check_text(check), "\n"))}};
    evaluation = std::move(check.given);
  }
  add_generation(model, request.run_options(), evaluation);

  engine_outputs.write(evaluation, session.loader());
  if (mapping) mapping.write(mapping_yaml(evaluation));
  if (html) html.write(estimate_html(evaluation));
  session.out() << (session.wants_json() ? estimate_json(evaluation) : estimate_text(evaluation, task.all_layers));
  return gates.enforce({&evaluation, 1}, session);
}

}  // namespace

Outcome perform(EstimateTask task, Session& session) {
  session.attach(task.request);
  complete_request(task, session.loader());
  const Gatekeeper gates(task, session.loader());
  const Hardware hardware = task.request.single_hardware();
  const bool several = task.request.models.size() > 1 || !task.segments.empty();
  return (several ? estimate_deployment : estimate_one)(task, hardware, gates, session);
}

}  // namespace ledge
