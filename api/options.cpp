#include "analysis/request.hpp"
#include "api/handles.hpp"

namespace ledge::v1 {
namespace {

/// A copy of `options`, after `change` to what it holds.
template <typename Change>
Options changed(const Options& options, const Change& change) {
  auto data = Handles::data(options);
  publicly([&] { change(data.options); });
  return Handles::make<Options>(std::move(data));
}

}  // namespace

Options::Options() : data_(std::make_shared<const Data>()) {}

Options Options::engine(const std::string& name) const {
  return changed(*this, [&](RunOptions& run) { run.engine = parse_engine(name); });
}

Options Options::objective(const std::string& name) const {
  return changed(*this, [&](RunOptions& run) { run.compile.objective = parse_objective(name); });
}

Options Options::multiple_subgraphs(bool on) const {
  return changed(*this, [&](RunOptions& run) { run.compile.multiple_subgraphs = on; });
}

Options Options::assume_quantized(bool on) const {
  return changed(*this, [&](RunOptions& run) { run.compile.assume_quantized = on; });
}

Options Options::no_fusion(bool on) const {
  return changed(*this, [&](RunOptions& run) { run.compile.fusion = !on; });
}

Options Options::cut(const std::vector<std::string>& tensors) const {
  return changed(*this, [&](RunOptions& run) { run.compile.cut = tensors; });
}

Options Options::weights(const std::string& type) const {
  return changed(*this, [&](RunOptions& run) { run.compile.types.weights = parse_tensor_type("--weights", type); });
}

Options Options::activations(const std::string& type) const {
  return changed(*this,
                 [&](RunOptions& run) { run.compile.types.activations = parse_tensor_type("--activations", type); });
}

Options Options::kv_cache(const std::string& type) const {
  return changed(*this, [&](RunOptions& run) { run.compile.types.kv_cache = parse_tensor_type("--kv-cache", type); });
}

}  // namespace ledge::v1
