#include "importers/timeloop/expression.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <vector>

#include "support/text.hpp"

namespace ledge::timeloop {
namespace {

constexpr int kDeepest = 64;
constexpr std::size_t kMostSteps = 100'000;

class Evaluator {
 public:
  /// `steps` is shared with the variables that it names, so that no chain of them runs for long.
  Evaluator(const YamlNode& node, Scope scope, int depth, std::size_t& steps)
      : node_(node), scope_(scope), rest_(node.text()), depth_(depth), steps_(steps) {}

  double whole() {
    const double value = sum();
    if (!trim(rest_).empty() || std::isnan(value)) fail("cannot be worked out");
    return value;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    node_.fail(
        fmt::format("'{:.80}' {}; write the number, or give the parsed-processed-input.yaml that Timeloop writes",
                    node_.scalar, why));
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  double sum() {
    for (double value = product();;) {
      if (take("+")) {
        value += product();
      } else if (take("-")) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  double product() {
    for (double value = power();;) {
      if (take("*")) {
        value *= power();
      } else if (take("//")) {
        value = std::floor(value / power());
      } else if (take("/")) {
        value /= power();
      } else if (take("%")) {
        value = std::fmod(value, power());
      } else {
        return value;
      }
    }
  }

  double power() {
    if (++depth_ > kDeepest || ++steps_ > kMostSteps) fail("is too long, or refers to itself");
    const bool negated = take("-");
    double value = negated ? -power() : atom();
    if (!negated && take("**")) value = std::pow(value, power());
    --depth_;
    return value;
  }

  double atom() {
    if (take("(")) return call("");
    const bool numeric = rest_.find_first_of("0123456789.") == 0;
    std::size_t end = 0;
    const auto continues = [&](char c) {
      if (c == '-' || c == '+') return numeric && (rest_[end - 1] == 'e' || rest_[end - 1] == 'E');
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
    };
    while (end < rest_.size() && continues(rest_[end])) ++end;
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(end);
    if (word.empty()) fail("cannot be worked out");
    if (!numeric) return take("(") ? call(word) : variable(word);
    const std::optional<double> number = to_number(replace_all(word, "_", ""));
    if (!number) fail("is not a number");
    return *number;
  }

  /// Reads up to the closing bracket.
  double call(std::string_view function) {
    std::vector<double> values{sum()};
    while (take(",")) values.push_back(sum());
    if (!take(")")) fail("cannot be worked out");
    if (function == "min") return std::ranges::min(values);
    if (function == "max") return std::ranges::max(values);
    const double value = values.front();
    if (values.size() == 1) {
      if (function.empty() || function == "float") return value;
      if (function == "ceil") return std::ceil(value);
      if (function == "floor") return std::floor(value);
      if (function == "round") return std::nearbyint(value);
      if (function == "int") return std::trunc(value);
      if (function == "log2") return std::log2(value);
      if (function == "sqrt") return std::sqrt(value);
    }
    fail("calls a function that ledge does not know");
  }

  double variable(std::string_view name) {
    for (std::size_t maps = scope_.size(); maps > 0; --maps) {
      for (const YamlNode& entry : scope_[maps - 1]->entries()) {
        ++steps_;
        if (entry.key == name && &entry != &node_) return Evaluator(entry, scope_.first(maps), depth_, steps_).whole();
      }
    }
    if (same_name(name, "true") || same_name(name, "false")) return same_name(name, "true") ? 1 : 0;
    if (same_name(name, "inf")) return std::numeric_limits<double>::infinity();
    node_.fail(fmt::format("'{:.80}' is not defined; give the file with Timeloop's 'variables' too", name));
  }

  const YamlNode& node_;
  Scope scope_;
  std::string_view rest_;
  int depth_;
  std::size_t& steps_;
};

}  // namespace

double evaluate(const YamlNode& node, Scope scope) {
  if (same_name(node.text(), ".inf")) return std::numeric_limits<double>::infinity();
  std::size_t steps = 0;
  return Evaluator(node, scope, 0, steps).whole();
}

std::int64_t evaluate_count(const YamlNode& node, Scope scope, std::int64_t least, std::int64_t most) {
  const double value = evaluate(node, scope);
  if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::floor(value)) {
    node.fail(fmt::format("'{:.80}' is not a whole number from {} to {}", node.scalar, least, most));
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace ledge::timeloop
