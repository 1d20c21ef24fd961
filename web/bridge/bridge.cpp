#include "web/bridge/bridge.hpp"

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "api/session.hpp"
#include "cli/command_line.hpp"
#include "report/json/document.hpp"
#include "support/file_kind.hpp"
#include "web/bridge/descriptions.hpp"

namespace ledge {
namespace {

std::string output;
std::string messages;
std::map<std::string, Model> parsed_models;

/// Parsing costs far more than a new size does, so a model is parsed once.
const Model& parsed(const std::string& name) {
  const auto found = parsed_models.find(name);
  return found != parsed_models.end() ? found->second : parsed_models.emplace(name, load_model(name)).first->second;
}

std::string describe_file(const std::string& name) {
  const FileKind kind = kind_of_file(name);
  const bool hardware = kind == FileKind::hardware || kind == FileKind::scalesim_config;
  return to_text(Json(hardware ? "hardware" : kind == FileKind::mapping ? "mapping" : "model"));
}

std::string description(const std::string& subject, const std::string& name, const std::vector<std::string>& settings) {
  if (subject == "catalogue") return describe_catalogue();
  if (subject == "file") return describe_file(name);
  if (subject == "sizes") return describe_sizes(parsed(name));
  return describe_keys(Request{.configs = {name}, .settings = settings}.single_hardware());
}

int answer(const Json& question, LedgeProgress progress, Console& console) {
  if (question.contains("describe")) {
    return exit_code_of(
        [&] {
          console.out << description(question.at("describe"), question.value("name", ""),
                                     question.value("settings", std::vector<std::string>()));
          return Status::done;
        },
        console);
  }
  console.cancelled = [] { return false; };  // The page stops a command by ending its worker.
  console.prepare = [&](Session& session) {
    session.wants_page_data = question.value("pageData", false);
    session.progress = [progress](std::int64_t done, std::int64_t total) {
      progress(static_cast<double>(done), static_cast<double>(total));
    };
    for (const std::string& name : question.value("parsed", std::vector<std::string>()))
      session.loader().hold(name, parsed(name));
  };
  return run_command_line(question.at("words").get<std::vector<std::string>>(), console);
}

}  // namespace
}  // namespace ledge

int ledge_answer(const char* question, LedgeProgress progress) {
  std::ostringstream out;
  std::ostringstream err;
  ledge::Console console{out, err};
  const int status = ledge::answer(ledge::Json::parse(question), progress, console);
  ledge::output = std::move(out).str();
  ledge::messages = std::move(err).str();
  return status;
}

const char* ledge_output() { return ledge::output.data(); }

std::size_t ledge_output_bytes() { return ledge::output.size(); }

const char* ledge_messages() { return ledge::messages.c_str(); }

void ledge_forget() { ledge::parsed_models.clear(); }
