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

}  // namespace ledge::v1
