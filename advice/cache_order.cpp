#include "advice/cache_order.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/deployment.hpp"
#include "support/text.hpp"
#include "sweeps/space/rates.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostModels = 6;

}  // namespace

std::vector<CacheOrder> rank_cache_orders(const Request& request, std::string_view rates) {
  const std::size_t count = request.models.size();
  if (count < 2 || count > kMostModels)
    throw InputError("advise orders 2 to {} models for co-compiling, not {}", kMostModels, count);
  const std::vector<double> calls = parse_rates(rates, count);
  const Hardware hardware = request.single_hardware();
  const std::vector<Model> models = request.all_models();
  const std::vector<SizeRequest> sizes = size_of_each(request, models);

  std::vector<CacheOrder> orders;
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  do {
    std::vector<Model> ordered;
    std::vector<SizeRequest> ordered_sizes;
    for (const std::size_t index : indices) {
      ordered.push_back(models[index]);
      ordered_sizes.push_back(sizes[index]);
    }
    const Deployment deployment = co_compile(ordered, ordered_sizes, hardware, request.run_options());
    CacheOrder& order = orders.emplace_back(CacheOrder{.models = indices});
    for (std::size_t i = 0; i < count; ++i) {
      order.summaries.push_back(deployment.parts[i].summary());
      order.busy_seconds +=
          calls[indices[i]] * 1e-9 * static_cast<double>(deployment.parts[i].estimate.steady_latency());
    }
  } while (std::ranges::next_permutation(indices).found);
  std::ranges::stable_sort(orders, {}, &CacheOrder::busy_seconds);
  return orders;
}

}  // namespace ledge
