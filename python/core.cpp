// ledge._core, which only the package's own modules import. ledge/_core.pyi has its types.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <future>
#include <optional>
#include <sstream>
#include <thread>
#include <variant>

#include "api/handles.hpp"
#include "configs/load.hpp"
#include "python/commands.hpp"
#include "sim/run_watch.hpp"

namespace ledge::python {
namespace {

namespace py = pybind11;
using namespace py::literals;
using namespace std::chrono_literals;

using Texts = std::vector<std::string>;

/// Names from a user's file need not be UTF-8.
py::str text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

py::list texts(const Texts& all) {
  py::list list;
  for (const std::string& each : all) list.append(text(each));
  return list;
}

template <typename Value>
bool is_done(const std::future<Value>& result, std::chrono::milliseconds patience) {
  const py::gil_scoped_release released;
  return result.wait_for(patience) == std::future_status::ready;
}

/// Runs `work` on a thread of its own, since Python tells only the calling thread of Ctrl-C. `work` is given a function
/// that says whether to stop, and must own its data, as it may outlive this call.
template <typename Work>
auto interruptibly(Work work) {
  const auto cancelled = std::make_shared<std::atomic<bool>>(false);
  using Value = std::invoke_result_t<Work&, std::function<bool()>>;
  std::packaged_task<Value()> task([work = std::move(work), cancelled]() mutable {
    const auto should_stop = [cancelled] { return cancelled->load(); };
    const RunWatch watch(should_stop, {});
    return work(should_stop);
  });
  std::future<Value> result = task.get_future();
  std::thread(std::move(task)).detach();
  while (!is_done(result, 50ms)) {
    if (PyErr_CheckSignals() == 0) continue;
    *cancelled = true;
    // A simulation stops, and a sweep closes its files, at once. Any other work is left to finish unseen.
    is_done(result, 2s);
    throw py::error_already_set();
  }
  return result.get();
}

/// What is in memory, by the name that stands for it among the keywords. A string is the contents of a file.
using Held = std::map<std::string, std::variant<std::string, v1::Model, v1::Hardware>>;

struct Answer {
  Outcome outcome;
  std::string report;
  Texts warnings;
};

Answer answer(const std::string& name, const Keywords& keywords, Held& held, std::function<bool()> cancelled) {
  std::ostringstream out;
  std::ostream nowhere(nullptr);
  Session session(out, nowhere, ReportFormat::json);
  session.cancelled = std::move(cancelled);
  Outcome outcome;
  try {
    for (auto& [alias, source] : held) {
      if (auto* const bytes = std::get_if<std::string>(&source)) session.loader().hold(alias, std::move(*bytes));
      if (const auto* const model = std::get_if<v1::Model>(&source)) v1::hold(session, alias, *model);
      if (const auto* const hardware = std::get_if<v1::Hardware>(&source)) v1::hold(session, alias, *hardware);
    }
    outcome = call(name, keywords, session);
  } catch (const InputError& error) {
    outcome = {Status::bad_input, {error.what()}};
  }
  return {std::move(outcome), std::move(out).str(), session.loader().warnings()};
}

py::tuple run(std::string name, Keywords keywords, Held held) {
  const Answer result = interruptibly([name = std::move(name), keywords = std::move(keywords),
                                       held = std::move(held)](std::function<bool()> cancelled) mutable {
    return answer(name, keywords, held, std::move(cancelled));
  });
  return py::make_tuple(static_cast<int>(result.outcome.status), py::bytes(result.report),
                        texts(result.outcome.messages), texts(result.warnings));
}

v1::Reading reading_of(const std::map<std::string, std::string>& assumed, const std::string& form,
                       const std::string& signature, std::optional<std::int64_t> trips) {
  v1::Reading reading = v1::Reading().form(form).signature(signature);
  if (trips) reading = reading.trips(*trips);
  for (const auto& [layer, how] : assumed) reading = reading.assume(layer, how);
  return reading;
}

v1::Options options_of(const std::string& engine, const std::string& objective, bool multiple_subgraphs,
                       bool assume_quantized, bool no_fusion, const Texts& cut) {
  return v1::Options()
      .engine(engine)
      .objective(objective)
      .multiple_subgraphs(multiple_subgraphs)
      .assume_quantized(assume_quantized)
      .no_fusion(no_fusion)
      .cut(cut);
}

/// An empty name leaves that type to the model.
v1::Options with_types(v1::Options options, const std::string& weights, const std::string& activations,
                       const std::string& kv_cache) {
  if (!weights.empty()) options = options.weights(weights);
  if (!activations.empty()) options = options.activations(activations);
  return kv_cache.empty() ? options : options.kv_cache(kv_cache);
}

v1::Result evaluate_at(const v1::Model& model, const v1::Hardware& hardware, const v1::Size& size,
                       const v1::Options& options) {
  if (v1::Handles::data(options).options.engine == Engine::systemc) {
    return interruptibly([=](const std::function<bool()>&) { return v1::evaluate(model, hardware, size, options); });
  }
  // The analytic engine takes less time than it does to start a thread.
  const py::gil_scoped_release released;
  return v1::evaluate(model, hardware, size, options);
}

// Each of these gives the fields of the dataclass of the same name.

py::dict fields(const v1::Totals& t) {
  return py::dict("macs"_a = t.macs, "accelerator_operators"_a = t.accelerator_operators,
                  "host_operators"_a = t.host_operators, "cached_parameter_bytes"_a = t.cached_parameter_bytes,
                  "streamed_parameter_bytes"_a = t.streamed_parameter_bytes,
                  "instruction_bytes"_a = t.instruction_bytes, "spill_bytes"_a = t.spill_bytes,
                  "off_chip_bytes"_a = t.off_chip_bytes, "compiled_file_bytes"_a = t.compiled_file_bytes,
                  "compute_cycles"_a = t.compute_cycles, "total_cycles"_a = t.total_cycles,
                  "first_latency_ms"_a = t.first_latency_ms, "steady_latency_ms"_a = t.steady_latency_ms,
                  "energy_pj"_a = t.energy_pj, "area_mm2"_a = t.area_mm2, "utilisation"_a = t.utilisation,
                  "compiles"_a = t.compiles);
}

py::dict fields(const v1::Layer& l) {
  return py::dict("name"_a = text(l.name), "op"_a = text(l.op), "output_shape"_a = py::tuple(py::cast(l.output_shape)),
                  "on_host"_a = l.on_host, "host_reason"_a = l.host_reason, "cycles"_a = l.cycles,
                  "latency_ms"_a = l.latency_ms, "cached_parameter_bytes"_a = l.cached_parameter_bytes,
                  "streamed_parameter_bytes"_a = l.streamed_parameter_bytes,
                  "instruction_bytes"_a = l.instruction_bytes, "spill_bytes"_a = l.spill_bytes);
}

py::dict fields(const v1::Decision& d) {
  return py::dict("layer"_a = text(d.layer), "rule"_a = d.rule, "tensor"_a = text(d.tensor), "needed"_a = d.needed,
                  "available"_a = d.available, "assumed"_a = d.assumed, "message"_a = text(d.message));
}

template <typename Item>
py::list fields(const std::vector<std::shared_ptr<const Item>>& items) {
  py::list list;
  for (const auto& item : items) list.append(fields(*item));
  return list;
}

void raise_as(const char* type, const std::string& message) {
  PyErr_SetObject(py::module_::import("ledge._errors").attr(type).ptr(), text(message).ptr());
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const v1::Error& error) {
    raise_as("InputError", error.what());
  } catch (const std::exception& error) {
    raise_as("Error", std::string("internal error, please report it: ") + error.what());
  }
}

void define_inputs(py::module_& module) {
  using Released = py::call_guard<py::gil_scoped_release>;
  using Extent = std::optional<std::int64_t>;
  py::class_<v1::Reading>(module, "Reading").def(py::init(&reading_of));
  py::class_<v1::Options>(module, "Options").def(py::init(&options_of)).def("types", &with_types);
  py::class_<v1::Size>(module, "Size")
      .def(py::init<Extent, Extent, Extent, decltype(v1::Size::dims), decltype(v1::Size::inputs)>());
  py::class_<v1::Model>(module, "Model")
      .def_static("load", &v1::Model::load, Released())
      .def_static("parse", &v1::Model::parse, Released())
      .def("name", [](const v1::Model& model) { return py::bytes(model.name()); })
      .def("warnings", [](const v1::Model& model) { return texts(model.warnings()); });
  py::class_<v1::Hardware>(module, "Hardware")
      .def_static("load", &v1::Hardware::load, Released())
      .def_static("parse", &v1::Hardware::parse, Released())
      .def("with_settings", &v1::Hardware::with)
      .def("name", [](const v1::Hardware& hardware) { return py::bytes(hardware.name()); })
      .def("yaml", [](const v1::Hardware& hardware) { return text(hardware.yaml()); })
      .def("warnings", [](const v1::Hardware& hardware) { return texts(hardware.warnings()); });
}

void define_result(py::module_& module) {
  py::class_<v1::Result>(module, "Result")
      .def("totals", [](const v1::Result& result) { return fields(result.totals()); })
      .def("layers", [](const v1::Result& result) { return fields(result.layers()); })
      .def("decisions", [](const v1::Result& result) { return fields(result.decisions()); })
      .def("assumptions", [](const v1::Result& result) { return texts(result.assumptions()); })
      .def("warnings", [](const v1::Result& result) { return texts(result.warnings()); })
      .def("json", [](const v1::Result& result) { return py::bytes(result.json()); });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  define_inputs(module);
  define_result(module);
  module.def("evaluate", evaluate_at);
  module.def("run", run);
  module.def("presets", [] { return names_of(preset_files()); });
  module.def("examples", [] { return names_of(example_files()); });
}

}  // namespace ledge::python
