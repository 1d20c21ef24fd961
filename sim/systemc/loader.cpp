// Stands in for this folder, and hands each call to the module.
#include <dlfcn.h>

#include "sim/systemc/available.hpp"
#include "sim/systemc/module.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

/// The module's kernel would bind to the functions of any SystemC that the program has, so that must be the same one.
void refuse_another_systemc() {
  const bool has_one = dlsym(RTLD_DEFAULT, "_ZN7sc_core10sc_versionEv") != nullptr;  // sc_core::sc_version()
  if (has_one && dlopen(LEDGE_SYSTEMC_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
    throw InputError(
        "this program has another SystemC than {}, which ledge's SystemC engine needs; use the analytic engine, or "
        "build ledge with the program's SystemC",
        LEDGE_SYSTEMC_LIBRARY);
  }
}

const systemc::EntryPoints& entry_points() {
  static const systemc::EntryPoints* const loaded = [] {
    refuse_another_systemc();
    void* const handle = dlopen(LEDGE_SYSTEMC_MODULE, RTLD_NOW | RTLD_LOCAL);
    void* const symbol = handle != nullptr ? dlsym(handle, "ledge_systemc_entry_points") : nullptr;
    if (symbol == nullptr) {
      throw InputError("the SystemC engine did not load ({}); keep lib/ledge beside bin/, or install ledge again",
                       dlerror());
    }
    return reinterpret_cast<decltype(&systemc::ledge_systemc_entry_points)>(symbol)();
  }();
  return *loaded;
}

}  // namespace

void require_systemc() { entry_points(); }

void systemc::run_platform(std::int64_t cores, const ChipMaker& make_chip, machine::Bus& memory) {
  entry_points().platform(cores, make_chip, memory);
}

PeRun run_pe_array(const Array& array, const Product& product, std::span<const std::int8_t> inputs,
                   std::span<const std::int8_t> weights, std::ostream* vcd) {
  return entry_points().pe_array(array, product, inputs, weights, vcd);
}

}  // namespace ledge
