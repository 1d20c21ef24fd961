#include "sim/systemc/module.hpp"

namespace ledge::systemc {

const EntryPoints* ledge_systemc_entry_points() {
  static constexpr EntryPoints kEntryPoints{run_platform, run_pe_array};
  return &kEntryPoints;
}

}  // namespace ledge::systemc
