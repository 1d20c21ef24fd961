#include <algorithm>
#include <optional>

#include "report/html/page.hpp"
#include "report/words/names.hpp"

namespace ledge {
namespace {

bool is_band(const Activation& activation) {
  return activation.residence == Residence::banded || activation.banded_copy;
}

std::string tensor_title(ActivationId id, const Evaluation& evaluation) {
  const TensorId tensor = evaluation.program.activations[id].tensor;
  return fmt::format("{} ({})", tensor_label(evaluation.graph(), tensor),
                     to_string(evaluation.sized.file_shape(tensor)));
}

/// The step's operands that are not on chip as a whole.
std::string slices_name(const Step& step, const Evaluation& evaluation) {
  const Program& program = evaluation.program;
  std::string tensors;
  for (const auto& operands : {program.inputs_of(step), program.outputs_of(step)}) {
    for (const ActivationId id : operands) {
      if (program.activations[id].residence == Residence::on_chip) continue;
      tensors += (tensors.empty() ? "" : " and ") + tensor_title(id, evaluation);
    }
  }
  return "slices of " + (tensors.empty() ? "the operands of " + layer_label(evaluation.graph(), step.layer) : tensors);
}

std::string buffer_name(const Buffer& buffer, const Evaluation& evaluation) {
  const Program& program = evaluation.program;
  if (buffer.contents == Contents::activation) {
    const Activation& activation = program.activations[buffer.owner];
    return (activation.state      ? "the cache "
            : is_band(activation) ? "a band of "
                                  : "") +
           tensor_title(buffer.owner, evaluation);
  }
  const Step& step = program.steps[buffer.owner];
  if (buffer.contents == Contents::slices) return slices_name(step, evaluation);
  const std::string layer = layer_label(evaluation.graph(), step.layer);
  if (buffer.contents == Contents::parameters)
    return fmt::format("weights of {}{}", layer, step.holds_weights ? ", held from band to band" : "");
  if (buffer.contents == Contents::scratch) return "working space of " + layer;
  return fmt::format("{} of the {} of {}", buffer.contents == Contents::early_tile ? "the first tile" : "tiles",
                     kOperandNames[slot(buffer.operand)], layer);
}

std::string_view holds(const Buffer& buffer, const Program& program) {
  if (buffer.contents == Contents::activation) {
    const Activation& activation = program.activations[buffer.owner];
    if (activation.state) return "cache";
    return is_band(activation) ? "band" : "tensor";
  }
  if (buffer.operand == Operand::weights) return "weights";
  return buffer.contents == Contents::scratch ? "scratch" : "tiles";
}

Json buffer_data(const Buffer& buffer, std::string_view name, const Program& program) {
  Json data;
  data["name"] = name;
  data["holds"] = holds(buffer, program);
  data["first"] = buffer.first;
  data["last"] = buffer.last;
  data["bytes"] = buffer.bytes;
  if (buffer.address != kNoAddress) data["address"] = buffer.address;
  if (buffer.in_place_bytes > 0) data["inPlace"] = buffer.in_place_bytes;
  return data;
}

Json buffers_data(const Evaluation& evaluation, MemoryId memory) {
  Json buffers = Json::array();
  // Kept weights without addresses would be a thin stripe for each layer, all of the same length.
  std::optional<Buffer> cache;
  for (const Buffer& buffer : evaluation.program.buffers) {
    if (buffer.memory != memory || buffer.bytes == 0) continue;
    const bool cached = buffer.contents == Contents::parameters && buffer.address == kNoAddress;
    if (cached && !cache) {
      cache = buffer;
    } else if (cached && buffer.first == cache->first && buffer.last == cache->last) {
      cache->bytes += buffer.bytes;
    } else {
      buffers.push_back(buffer_data(buffer, buffer_name(buffer, evaluation), evaluation.program));
    }
  }
  if (cache) buffers.insert(buffers.begin(), buffer_data(*cache, "cached weights", evaluation.program));
  return buffers;
}

}  // namespace

Json memories_data(const Evaluation& evaluation) {
  const Hardware& hardware = *evaluation.hardware;
  Json list = Json::array();
  for (const Memory& memory : hardware.memories) {
    Json buffers = buffers_data(evaluation, hardware.index_of(memory));
    if (buffers.empty()) continue;
    Json& data = list.emplace_back();
    data["name"] = memory.name;
    data["size"] = memory.size_bytes;
    data["level"] = memory.level;
    data["instances"] = memory.instances;
    data["perCore"] = !memory.shared && hardware.grid.cores() > 1;
    data["buffers"] = std::move(buffers);
  }
  return list;
}

}  // namespace ledge
