// The commands that advice prints, for a POSIX shell.
#include <algorithm>
#include <filesystem>

#include "report/advice.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:,=";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string path_word(const std::string& path) { return shell_word((path.starts_with('-') ? "./" : "") + path); }

/// A model in another format is named for the file that it would be converted to.
std::string model_word(std::filesystem::path model) {
  if (!same_name(model.extension().string(), ".tflite")) model = model.filename().replace_extension(".tflite");
  return path_word(model.string());
}

std::string cut_word(const CompileOptions& options) {
  return shell_word(join(std::vector<std::string_view>(options.cut.begin(), options.cut.end()), ","));
}

std::string command_for(const std::string& file_word, CompileOptions options, const Change* flag) {
  if (flag != nullptr) {
    options.multiple_subgraphs = options.multiple_subgraphs || flag->kind == ChangeKind::multiple_subgraphs;
    options.cut.insert(options.cut.end(), flag->cut.begin(), flag->cut.end());
  }
  return fmt::format("edgetpu_compiler -s{}{} {}", options.multiple_subgraphs ? " -a" : "",
                     options.cut.empty() ? "" : " -i " + cut_word(options), file_word);
}

/// With every flag of the advice that bears on which changes `fix` chooses.
std::string fix_command(const Advice& advice, const std::string& output_word) {
  const Request& request = advice.request;
  const SizedGraph& sized = advice.baseline->evaluation.sized;
  std::string command = "ledge fix " + path_word(sized.graph->name);
  const auto add = [&command](std::string_view flag, const std::vector<std::string>& values) {
    for (const std::string& value : values) command += fmt::format(" {} {}", flag, shell_word(value));
  };
  for (const TensorId id : sized.graph->inputs) {
    const Tensor& input = sized.graph->tensors[id];
    if (sized.shapes[id] == input.shape && !sized.graph->open_size) continue;
    add("--input", {(sized.graph->inputs.size() > 1 ? input.name + '=' : "") + to_string(sized.shapes[id])});
  }
  add("-c", request.configs);
  add("--set", request.settings);
  if (!request.clock.empty()) add("--clock", {request.clock});
  add("--assume", request.reading.readings);
  if (request.assume_quantized) command += " --assume-quantized";
  if (request.multiple_subgraphs) command += " -a";
  if (request.no_fusion) command += " --no-fusion";
  add("--cut", request.cut);
  return command + " -o " + output_word;
}

}  // namespace

std::string compiler_command(const Change& change, const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  if (!baseline.program.has_file() || !is_compiler_flag(change.kind)) return "";
  return command_for(model_word(baseline.graph().name), advice.options, &change);
}

std::string compiler_command(const CacheOrder& order, const Request& request) {
  std::string command = request.multiple_subgraphs ? "edgetpu_compiler -s -a" : "edgetpu_compiler -s";
  for (const std::size_t index : order.models) command += ' ' + model_word(request.models[index]);
  return command;
}

std::string compiler_command(const LargestPart& part, const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  // The compiler loads the whole file, and refuses these wherever they are.
  const auto stops_loading = [](const Decision& doubt) {
    return doubt.rule == Rule::dynamic_shape || doubt.rule == Rule::unreadable_operator ||
           doubt.rule == Rule::unreadable_version;
  };
  if (!baseline.program.has_file() || std::ranges::any_of(advice.diagnosis.doubts, stops_loading)) return "";
  Change flags{.kind = part.comes_first ? ChangeKind::cut : ChangeKind::multiple_subgraphs};
  for (const TensorId tensor : part.cut) flags.cut.push_back(baseline.graph().tensors[tensor].name);
  return compiler_command(flags, advice);
}

std::string compiler_command(const Fix& fix, const Change* flag) {
  if (!fix.after->hardware.has_vendor_compiler()) return "";
  return command_for(path_word(fix.after->model.graph().name), fix.options, flag);
}

std::vector<std::string> plan_commands(const Advice& advice) {
  const Plan& plan = advice.plan;
  if (plan.changes.empty()) return {};
  const std::filesystem::path model = advice.baseline->model.graph().name;
  std::vector<std::string> commands;
  std::string file_word = model_word(model);
  if (plan.writable) {
    file_word = path_word(model.stem().string() + "_fixed.tflite");
    commands.push_back(fix_command(advice, file_word));
  }
  const Change* const flag = is_compiler_flag(plan.changes.back().kind) ? &plan.changes.back() : nullptr;
  if (advice.baseline->hardware.has_vendor_compiler() && (plan.writable || flag != nullptr))
    commands.push_back(command_for(file_word, advice.options, flag));
  return commands;
}

}  // namespace ledge
