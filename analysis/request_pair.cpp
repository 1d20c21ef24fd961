#include "analysis/request_pair.hpp"

#include <algorithm>
#include <map>

#include "analysis/request_sizes.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

using FlagValues = std::vector<std::string>;
using List = FlagValues Request::*;

struct SizeFlag {
  std::string_view name;
  List list;
};

constexpr auto kExtentFlags = std::to_array<SizeFlag>({{"width", &Request::widths},
                                                       {"height", &Request::heights},
                                                       {"size", &Request::sizes},
                                                       {"batch", &Request::batches}});
constexpr auto kNamedFlags = std::to_array<SizeFlag>({{"input", &Request::inputs}, {"dim", &Request::dims}});

/// Adds the first of `values` to the request before and the last to the one after, each written as `prefix` + value.
void deal(std::string_view name, const FlagValues& values, List list, RequestPair& pair,
          const std::string& prefix = "") {
  if (values.size() > 2) {
    throw InputError("explain compares two values of {}, not {}; `ledge sweep` takes more", name, values.size());
  }
  if (values.empty()) return;
  (pair.before.*list).push_back(prefix + values.front());
  (pair.after.*list).push_back(prefix + values.back());
  if (values.size() == 2) pair.flags.push_back({std::string(name), values.front(), values.back()});
}

FlagValues at_commas(std::string_view flag, const FlagValues& values) {
  FlagValues fields;
  for (const std::string& value : values) {
    refuse_thousands(flag, value);
    for (const std::string_view field : split(value, ",")) fields.emplace_back(field);
  }
  return fields;
}

/// The same for a flag written [NAME=]VALUE, where two values of one name make a pair.
void deal_by_name(const SizeFlag& flag, const FlagValues& values, RequestPair& pair) {
  std::map<std::string, FlagValues> by_prefix;
  for (const std::string& value : values) {
    const std::size_t start = value.rfind('=') + 1;
    by_prefix[value.substr(0, start)].push_back(value.substr(start));
  }
  for (const auto& [prefix, named] : by_prefix) {
    deal(prefix.empty() ? flag.name : trim(prefix, "="), named, flag.list, pair, prefix);
  }
}

/// KEY=A,B is a pair of values, as in a sweep, but KEY=[A,B] is one value that is a list.
void deal_setting(const std::string& setting, RequestPair& pair) {
  const std::size_t start = setting.find('=') + 1;
  const FlagValues value{setting.substr(start)};
  const bool single = start == 0 || setting.find_first_of("[{") != std::string::npos;
  const std::string prefix = setting.substr(0, start);
  deal(trim(prefix, "= "), single ? value : at_commas("--set " + std::string(trim(prefix, "= ")), value),
       &Request::settings, pair, prefix);
}

/// Where no flag holds two values, "before" is the request without -a, --cut and --no-fusion, or else without its
/// sizes.
void pair_with_stored_model(RequestPair& pair) {
  Request& before = pair.before;
  if (before.multiple_subgraphs) pair.flags.push_back({"-a", "", "on"});
  if (!before.cut.empty()) pair.flags.push_back({"--cut", "", "on"});
  if (before.no_fusion) pair.flags.push_back({"--no-fusion", "", "on"});
  before.multiple_subgraphs = before.no_fusion = false;
  before.cut.clear();
  if (!pair.flags.empty()) return;
  const auto drop = [&](const SizeFlag& flag) {
    for (const std::string& value : before.*flag.list) pair.flags.push_back({std::string(flag.name), "", value});
    (before.*flag.list).clear();
  };
  std::ranges::for_each(kExtentFlags, drop);
  std::ranges::for_each(kNamedFlags, drop);
}

}  // namespace

RequestPair split_request(const Request& request) {
  warn_of_thousands(request);
  Request common = request;
  for (const List list : {&Request::models, &Request::configs, &Request::settings, &Request::inputs, &Request::widths,
                          &Request::heights, &Request::sizes, &Request::batches, &Request::dims}) {
    (common.*list).clear();
  }
  common.clock.clear();
  RequestPair pair{common, common};
  deal("model", request.models, &Request::models, pair);
  deal("config", request.config_names(), &Request::configs, pair);
  for (const std::string& setting : request.all_settings()) deal_setting(setting, pair);
  for (const SizeFlag& flag : kExtentFlags) {
    deal(flag.name, at_commas(fmt::format("--{}", flag.name), request.*flag.list), flag.list, pair);
  }
  for (const SizeFlag& flag : kNamedFlags) deal_by_name(flag, request.*flag.list, pair);
  if (pair.flags.empty()) pair_with_stored_model(pair);
  if (pair.flags.empty()) {
    throw InputError(
        "explain needs two things to compare: two models, or a pair such as --width 800 801, "
        "--config A B or --set KEY=A,B");
  }
  return pair;
}

}  // namespace ledge
