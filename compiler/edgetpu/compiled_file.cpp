#include "compiler/edgetpu/compiled_file.hpp"

namespace ledge {
namespace {

constexpr Bytes kQuantizationBytes = 12;  // A float and a 64-bit zero point.
constexpr std::int64_t kNameCopies = 4;   // An executable names an input or output in its tables, hints and patches.

/// Books the tensors that the compiled file keeps for the host, each once.
class HostTensors {
 public:
  HostTensors(const SplitJob& job, std::vector<std::int32_t>& marks) : job_(job), seen_(marks) {
    seen_.assign(job.graph().tensors.size(), 0);
  }

  void keep(LayerId layer, TensorId id) {
    if (id == kNoTensor || (seen_[id] & kTensorSeen) != 0) return;
    seen_[id] |= kTensorSeen;
    const Tensor& tensor = job_.graph().tensors[id];
    Bytes bytes = job_.hardware.split.file.tensor + std::ssize(tensor.name) + kQuantizationBytes * tensor.scales;
    if (tensor.constant && first_use_of(tensor.buffer)) {
      bytes += checked_mul(job_.shape(id).elements(), element_bytes(tensor.type));
    }
    job_.program.ledger.book(layer, Rule::host_tensors, Account::file_overhead, bytes);
  }

 private:
  static constexpr std::int32_t kTensorSeen = 1;
  static constexpr std::int32_t kBufferSeen = 2;

  bool first_use_of(std::int32_t buffer) {
    if (buffer < 0 || buffer >= std::ssize(seen_)) return true;
    const bool first = (seen_[buffer] & kBufferSeen) == 0;
    seen_[buffer] |= kBufferSeen;
    return first;
  }

  const SplitJob& job_;
  std::vector<std::int32_t>& seen_;
};

/// Each subgraph has an executable that runs it, and another that fills the cache if it has anything to cache.
std::int64_t count_executables(const Program& program) {
  std::int64_t count = program.subgraphs;
  std::int32_t last_caching = -1;
  for (const Step& step : program.steps) {
    if (!step.cached || step.subgraph == last_caching) continue;
    last_caching = step.subgraph;
    ++count;
  }
  return count;
}

}  // namespace

void size_compiled_file(const SplitJob& job, std::vector<std::int32_t>& marks) {
  Program& program = job.program;
  const FileSizes& sizes = job.hardware.split.file;
  program.ledger.book(kWholeModel, Rule::file_overhead, Account::file_overhead,
                      checked_add(checked_mul(program.subgraphs, sizes.subgraph),
                                  checked_mul(count_executables(program), sizes.executable)));

  HostTensors host(job, marks);
  for (LayerId layer = 0; layer < job.layers(); ++layer) {
    if (program.placements[layer].side != Side::host) continue;
    for (const TensorId input : job.op(layer).inputs) host.keep(layer, input);
    for (const TensorId output : job.op(layer).outputs) host.keep(layer, output);
  }
  for (const Transfer& transfer : program.transfers) {
    if (!is_around_call(transfer.timing) || transfer.activation == kNoActivation) continue;
    const TensorId tensor = program.activations[transfer.activation].tensor;
    const LayerId layer = program.steps[transfer.step].layer;
    host.keep(layer, tensor);
    Bytes bytes = kNameCopies * std::ssize(job.graph().tensors[tensor].name);
    if (transfer.is_store()) {
      const Volume volume = volume_of(job.shape(tensor));
      bytes += checked_mul(volume.rows + volume.columns, sizes.output_line);
    }
    program.ledger.book(layer, Rule::file_overhead, Account::file_overhead, bytes);
  }
}

}  // namespace ledge
