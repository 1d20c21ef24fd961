#include "program/verify/violation.hpp"

namespace ledge {

std::string_view to_string(Fault fault) {
  switch (fault) {
    case Fault::stage_order: return "stage_order";
    case Fault::dead_buffer: return "dead_buffer";
    case Fault::bad_tiling: return "bad_tiling";
    case Fault::malformed: return "malformed";
    case Fault::missing_transfer: return "missing_transfer";
    case Fault::undersized: return "undersized";
    case Fault::uncovered: return "uncovered";
    case Fault::repeated: return "repeated";
    case Fault::overrun: return "overrun";
    case Fault::halo: return "halo";
    case Fault::capacity: return "capacity";
    case Fault::out_of_bounds: return "out_of_bounds";
    case Fault::overlap: return "overlap";
    case Fault::alignment: return "alignment";
    case Fault::accumulation: return "accumulation";
    case Fault::fan_out: return "fan_out";
    case Fault::not_adjacent: return "not_adjacent";
    case Fault::not_bandable: return "not_bandable";
    case Fault::escapes_stage: return "escapes_stage";
    case Fault::cannot_keep: return "cannot_keep";
    case Fault::wrong_result: return "wrong_result";
  }
  return {};
}

}  // namespace ledge
