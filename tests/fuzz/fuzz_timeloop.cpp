#include "importers/timeloop/import.hpp"
#include "support/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    const ledge::TextFile file("fuzz.yaml", {data, size});
    ledge::import_timeloop({&file, 1});
  } catch (const ledge::InputError&) {
    return 0;
  }
  return 0;
}
