// The keys under `instructions`. tools/fit.py fits the sizes.
#include "configs/field.hpp"
#include "configs/instruction_sizes.hpp"

namespace ledge {

std::vector<Field> instruction_fields(InstructionSizes& sizes) {
  return {
      bytes_field("instructions.program", sizes.program, 0, "The start and end of one call's instruction stream."),
      bytes_field("instructions.compute", sizes.compute, 0, "One loop nest, for all the tiles that can share it."),
      bytes_field("instructions.mesh_move", sizes.mesh_move, 0, "One move between neighbouring tiles."),
      bytes_field("instructions.ring_move", sizes.ring_move, 0, "One move over the ring bus or within a tile."),
      bytes_field("instructions.host_transfer", sizes.host_transfer, 0, "Setting up one transfer over the link."),
      bytes_field("instructions.cache_load", sizes.cache_load, 0, "Loading one tile's share of a layer's parameters."),
      bytes_field("instructions.regather", sizes.regather, 0, "Laying a tensor over the tiles in another shape."),
      bytes_field("instructions.risky_total", sizes.risky_total, 0,
                  "A stream longer than this puts compilation at risk of timing out; 0 is no limit."),
  };
}

}  // namespace ledge
