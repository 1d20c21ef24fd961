#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <future>
#include <ledge/ledge.hpp>
#include <thread>

namespace {

namespace py = pybind11;
using namespace std::chrono_literals;

bool is_done(const std::future<ledge::Output>& result, std::chrono::milliseconds patience) {
  const py::gil_scoped_release released;
  return result.wait_for(patience) == std::future_status::ready;
}

/// The command runs on a thread of its own, since only this one may ask Python about Ctrl-C.
py::tuple run(std::vector<std::string> arguments) {
  const auto cancelled = std::make_shared<std::atomic<bool>>(false);
  std::packaged_task<ledge::Output()> task([arguments = std::move(arguments), cancelled] {
    return ledge::run(arguments, [&] { return cancelled->load(); });
  });
  std::future<ledge::Output> result = task.get_future();
  std::thread(std::move(task)).detach();
  while (!is_done(result, 50ms)) {
    if (PyErr_CheckSignals() == 0) continue;
    *cancelled = true;
    // A sweep closes its files at once. A single long simulation cannot stop, and is left to finish unseen.
    is_done(result, 2s);
    throw py::error_already_set();
  }
  const ledge::Output output = result.get();
  return py::make_tuple(output.status, py::bytes(output.out), py::bytes(output.err));
}

}  // namespace

PYBIND11_MODULE(_core, module) { module.def("run", run); }
