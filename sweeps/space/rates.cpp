#include "sweeps/space/rates.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// 0 if it is no rate.
double calls_per_second(std::string_view text) {
  std::string number = to_lower(text);
  for (const std::string_view unit : {"fps", "hz", "/s"}) {
    if (number.ends_with(unit)) number.resize(number.size() - unit.size());
  }
  return to_number(trim(number)).value_or(0);
}

}  // namespace

std::vector<double> parse_rates(std::string_view text, std::size_t models) {
  std::vector<double> rates(text.empty() ? models : 0, 1);
  if (text.empty()) return rates;
  for (const std::string_view item : split(text, ",")) rates.push_back(calls_per_second(item));
  if (rates.size() != models || !std::ranges::all_of(rates, [](double rate) { return rate > 0 && rate <= 1e9; })) {
    throw InputError("--rates {}: give one positive number of calls a second for each of the {} models, as in 30,1",
                     text, models);
  }
  return rates;
}

}  // namespace ledge
