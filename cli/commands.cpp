// The flags of each command. What a command does is in api/commands/.
#include "cli/command.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

Command estimate_command() {
  const auto task = std::make_shared<EstimateTask>();
  Limits& limits = task->limits;
  const Options own{
      json_option(),
      html_option(task->html),
      {"--mapping", &task->mapping, "FILE", "Run this tiling; the mapper chooses what it leaves out"},
      {"--emit-mapping", &task->emit_mapping, "FILE", "Write the tiling that was run, to edit or check"},
      {"--layers", &task->all_layers, "", "List every layer, not just the costliest"},
      {"--segments", &task->segments, "N", "Cut the model for a pipeline of N chips, like edgetpu_compiler -n"},
      {"--max-latency", &limits.max_latency, "TIME|Nfps", "Exit with 1 if an inference after the first takes longer"},
      {"--max-streamed", &limits.max_streamed, "BYTES", "Exit with 1 if more parameters than this stay off chip"},
      {"--require-accelerator", &limits.require_accelerator, "", "Exit with 1 if any operator runs on the host"},
      {"--max-file", &task->max_file, "BYTES", "Exit with 1 if the compiled file is larger"},
      {"--require-likely", &task->require_likely, "", "Exit with 1 if edgetpu_compiler may fail"},
      {"--baseline", &task->baseline, "FILE", "Exit with 1 if a figure is worse than in this saved --json report"},
      {"--tolerance", &task->tolerance, "N%", "How far times and sizes may exceed the baseline's (default: 1%)"},
      {"--trace", &task->trace, "FILE", "Run the SystemC engine, and write its timeline for ui.perfetto.dev"},
      {"-t,--topology", &task->topology, "FILE", "The same as MODEL, as SCALE-Sim names it"},
      {"-p,--reports", &task->report_folder, "FOLDER", "Write SCALE-Sim's three reports to FOLDER/run_name"},
      {"-l", &task->layout, "FILE", "SCALE-Sim's layout file, which is ignored"},
      {"-s", &task->save_traces, "Y|N", "SCALE-Sim's switch for address traces, which are never written"},
  };
  return {"estimate", "Predict latency and memory at one size; several models are co-compiled",
          "ledge estimate model.tflite --width 640 --height 480 --config coral-pcie",
          request_options(task->request) + own, performing(task)};
}

Command explain_command() {
  const auto task = std::make_shared<ExplainTask>();
  return {"explain", "Say why two sizes, configs or models differ, layer by layer",
          "ledge explain text_reader --width 800 801", request_options(task->request, 2) + Options{json_option()},
          performing(task)};
}

Command advise_command() {
  const auto task = std::make_shared<AdviseTask>();
  Limits& limits = task->limits;
  const Options own{
      {"--near", &task->near, "N", "The size that you want; --width, --height or --size may give a range A:B"},
      {"--max-latency", &limits.max_latency, "TIME", "Budget for an inference after the first"},
      {"--max-streamed", &limits.max_streamed, "BYTES", "Budget for parameters that stay off chip"},
      {"--max-file", &task->max_file, "BYTES", "Budget for the compiled file"},
      {"--require-accelerator", &limits.require_accelerator, "", "Only sizes with no operator on the host"},
      {"--rates", &task->rates, "N,N...", "With several models, the calls a second of each (default: 1)"},
      json_option(),
  };
  return {"advise", "Say what keeps a model slow or off the accelerator, and which size or change helps",
          "ledge advise model.tflite --width 32:5000 --near 801 --max-latency 20ms",
          request_options(task->request) + own, performing(task)};
}

Command fix_command() {
  const auto task = std::make_shared<FixTask>();
  const Options own{
      {"-o,--output", &task->output, "FILE", "The new .tflite file"},
      {"--only", &task->only, "CHANGE,...", "Make these changes wherever they apply, even if they gain nothing"},
      {"--skip", &task->skip, "CHANGE,...", "Choose the best of the other changes"},
      json_option(),
  };
  return {"fix", "Rewrite a TFLite model with the changes that help and need no retraining",
          "ledge fix model.tflite --size 320 -o fixed.tflite", request_options(task->request) + own, performing(task)};
}

Command compare_command() {
  const auto task = std::make_shared<CompareTask>();
  return {"compare", "Set models and configs side by side, with the causes of each difference",
          "ledge compare resnet50 mobilenet_v2 --config gemmini --config nvdla",
          request_options(task->request) + Options{json_option(), html_option(task->html)}, performing(task)};
}

Command check_command() {
  const auto task = std::make_shared<CheckTask>();
  const Options own{
      {"--mapping", &task->mapping, "FILE", "Verify a tiling, run it on data, and price it beside the best"},
      {"--against", &task->against, "FILE", "Compare with what edgetpu_compiler made of the model"},
      {"--tolerance", &task->tolerances, "[FIGURE=]N%", "Exit with 1 beyond this error, in all figures or one"},
      json_option(),
  };
  return {"check", "Verify a tiling, or compare a prediction with edgetpu_compiler's output",
          "ledge check model.tflite --against model_edgetpu.tflite", request_options(task->request) + own,
          performing(task)};
}

Command schedule_command() {
  const auto task = std::make_shared<ScheduleTask>();
  const Options own{{"--mapping", &task->mapping, "FILE", "Show this tiling; the mapper chooses what it leaves out"}};
  return {"schedule", "Print the compiled program as loop nests, with its buffers and transfers",
          "ledge schedule small_cnn --config systolic-32x32", request_options(task->request) + own, performing(task)};
}

Command inspect_command() {
  const auto task = std::make_shared<InspectTask>();
  const Options own{{"FILE", &task->file, "", "A file that edgetpu_compiler wrote"}, json_option()};
  return {"inspect", "Show what edgetpu_compiler decided in a compiled file",
          "ledge inspect model_edgetpu.tflite --config coral-usb2", hardware_options(task->request) + own,
          performing(task)};
}

Command calibrate_command() {
  const auto task = std::make_shared<CalibrateTask>();
  const Options own{
      {"CSV", &task->table, "", "Timed models (model, latency_ms), or layers timed on an array (M, K, N, cycles)"},
      {"--fit", &task->fit, "KEY,...", "For a table of layers, the hardware keys to fit; by default its timing keys"},
      {"-o,--output", &task->output, "FILE", "Write the fitted config here, not to standard output"},
      json_option("Print the fit as JSON"),
  };
  return {"calibrate", "Fit a config to your own measured latencies or cycles",
          "ledge calibrate measured.csv --config coral-usb -o my-coral.yaml", hardware_options(task->request) + own,
          performing(task)};
}

Command merge_command() {
  const auto task = std::make_shared<MergeTask>();
  const Options own{{"SHARD", &task->shards, "", "The CSV file of each shard, in any order"},
                    {"--csv", &task->csv, "FILE", "Where to write the whole"}};
  return {"merge", "Join the shards of a sweep into one CSV file", "ledge merge shard-*.csv --csv sweep.csv", own,
          performing(task)};
}

Command import_command() {
  const auto task = std::make_shared<ImportTask>();
  const Options own{
      {"timeloop", &task->tool, "", "The word 'timeloop'"},
      {"FILE", &task->files, "", "An architecture, a problem, a mapping or constraints; later files overrule earlier"},
      {"-o,--output", &task->output, "FOLDER", "Where to write hardware.yaml, model.yaml and mapping.yaml"},
      json_option(),
  };
  return {"import", "Convert Timeloop's files, and list what is left out",
          "ledge import timeloop arch.yaml problem.yaml map.yaml -o imported", own, performing(task)};
}

Command array_command() {
  const auto task = std::make_shared<ArrayTask>();
  Options hardware = hardware_options(task->request);
  hardware.front().help = "The hardware: a preset, YAML or .cfg (default: systolic-32x32)";
  const Options own{
      {"MxKxN", &task->product, "", "M x K inputs times K x N weights"},
      {"--vcd", &task->vcd, "FILE", "Write the waveform of every register"},
      json_option(),
  };
  return {"array", "Check the cycle formulas on a systolic array simulated clock by clock",
          "ledge array 6x10x7 --set array.rows=4 --set array.columns=4 --vcd array.vcd", hardware + own,
          performing(task)};
}

Command list_command() {
  const auto task = std::make_shared<ListTask>();
  const Options own{{"NAME", &task->name, "", "Print the YAML of this one"}};
  return {"list", "List the built-in presets and example models", "ledge list text_reader > my_model.yaml", own,
          performing(task)};
}

Command config_command() {
  struct Words {
    ShowConfigTask task;
    std::string action;
    std::string name;
  };
  const auto words = std::make_shared<Words>();
  const Options own{{"show", &words->action, "", "The word 'show'"},
                    {"CONFIG", &words->name, "", "The same as --config"}};
  const auto run = [words](Session& session, const Console&) {
    if (!same_name(words->action, "show")) throw InputError("write `ledge config show [PRESET|FILE]`");
    if (!words->name.empty()) words->task.request.configs.push_back(words->name);
    return perform(words->task, session);
  };
  return {"config", "Show every key of a hardware config, with its value and meaning",
          "ledge config show systolic-32x32 --set array.rows=64", hardware_options(words->task.request) + own, run};
}

Command schema_command() {
  const auto task = std::make_shared<SchemaTask>();
  const Options own{{"FORMAT", &task->format, "", "hardware, model, mapping or sweep"}};
  return {"schema", "Print the JSON Schema of a YAML format, for an editor",
          "ledge schema hardware > hardware.schema.json", own, performing(task)};
}

}  // namespace

std::vector<Command> all_commands() {
  return {estimate_command(), sweep_command(),     explain_command(), advise_command(),
          fix_command(),      compare_command(),   check_command(),   schedule_command(),
          inspect_command(),  calibrate_command(), merge_command(),   import_command(),
          array_command(),    list_command(),      config_command(),  schema_command()};
}

}  // namespace ledge
