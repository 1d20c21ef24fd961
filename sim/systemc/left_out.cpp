// Stands in for this folder when LEDGE_SYSTEMC is off.
#include "sim/pe_array.hpp"
#include "sim/systemc/available.hpp"
#include "sim/systemc/platform.hpp"
#include "support/error.hpp"

namespace ledge {

void require_systemc() {
  throw InputError(
      "this ledge was built without SystemC, which --engine systemc, --trace and `ledge array` need; build it with "
      "-DLEDGE_SYSTEMC=ON");
}

void systemc::run_platform(std::int64_t /*cores*/, const ChipMaker& /*make_chip*/, machine::Bus& /*memory*/) {
  require_systemc();
}

PeRun run_pe_array(const Array& /*array*/, const Product& /*product*/, std::span<const std::int8_t> /*inputs*/,
                   std::span<const std::int8_t> /*weights*/, std::ostream* /*vcd*/) {
  require_systemc();
  return {};
}

}  // namespace ledge
