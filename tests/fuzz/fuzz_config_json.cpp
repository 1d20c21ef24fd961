#include "tests/fuzz/model_target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return ledge::test::fuzz_model("config.json", data, size);
}
