#pragma once

#include <vector>

#include "program/program.hpp"

namespace ledge::machine {

/// A program's buffers, by what they serve. Null is none.
struct BufferIndex {
  struct OfStep {
    ByOperand<const Buffer*> tiles{};
    ByOperand<std::vector<const Buffer*>> early_tiles;
    std::vector<const Buffer*> inner_tiles;
    const Buffer* parameters = nullptr;  ///< Cached, or held from band to band.
    const Buffer* scratch = nullptr;
  };

  explicit BufferIndex(const Program& program) : steps(program.steps.size()), activations(program.activations.size()) {
    for (const Buffer& buffer : program.buffers) {
      switch (buffer.contents) {
        case Contents::activation: activations[buffer.owner] = &buffer; break;
        case Contents::parameters: steps[buffer.owner].parameters = &buffer; break;
        case Contents::tiles: steps[buffer.owner].tiles[slot(buffer.operand)] = &buffer; break;
        case Contents::inner_tiles: steps[buffer.owner].inner_tiles.push_back(&buffer); break;
        case Contents::scratch: steps[buffer.owner].scratch = &buffer; break;
        case Contents::early_tile: steps[buffer.owner].early_tiles[slot(buffer.operand)].push_back(&buffer); break;
        case Contents::slices: break;
      }
    }
  }

  std::vector<OfStep> steps;
  std::vector<const Buffer*> activations;  ///< For the whole tensor, or for its band.
};

}  // namespace ledge::machine
