#include "models/edgetpu/compiled_model.hpp"

#include <edgetpu_generated.h>
#include <flatbuffers/flexbuffers.h>
#include <tflite_generated.h>

#include <algorithm>
#include <map>
#include <utility>

#include "models/tflite/reader.hpp"
#include "support/error.hpp"
#include "support/op_kind.hpp"
#include "support/system.hpp"

namespace ledge {
namespace {

[[noreturn]] void damaged_package(std::string_view part) {
  throw InputError("its Edge TPU {} is damaged; compile the model again", part);
}

template <typename Vector>
std::string_view view(const Vector* bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): bytes, seen as characters.
  return bytes == nullptr ? std::string_view()
                          : std::string_view(reinterpret_cast<const char*>(bytes->Data()), bytes->size());
}

/// A verified FlatBuffer from inside another. It is copied, since it may lie at any alignment there.
template <typename Root>
class Nested {
 public:
  Nested(std::string_view bytes, std::string_view part) : bytes_(bytes.begin(), bytes.end()) {
    flatbuffers::Verifier verifier(bytes_.data(), bytes_.size());
    if (!verifier.VerifyBuffer<Root>(nullptr)) damaged_package(part);
  }
  const Root& operator*() const { return *flatbuffers::GetRoot<Root>(bytes_.data()); }
  const Root* operator->() const { return &**this; }

 private:
  std::vector<std::uint8_t> bytes_;
};

template <typename Table, typename Visit>
void for_each(const flatbuffers::Vector<flatbuffers::Offset<Table>>* list, const Visit& visit) {
  if (list == nullptr) return;
  for (const Table* entry : *list) visit(*entry);
}

Bytes port_bytes(const flatbuffers::Vector<flatbuffers::Offset<edgetpu::Port>>* ports) {
  Bytes bytes = 0;
  for_each(ports, [&bytes](const edgetpu::Port& port) { bytes += std::max(port.bytes(), 0); });
  return bytes;
}

void read_transfers(const edgetpu::Program& program, CompiledCall& call) {
  for_each(program.hints() == nullptr ? nullptr : program.hints()->list(), [&call](const edgetpu::Hint& hint) {
    const edgetpu::Copy* copy = hint.action_as_copy();
    if (copy == nullptr || copy->name() == nullptr) return;
    const Bytes bytes = std::max(copy->bytes(), 0);
    switch (copy->name()->stream()) {
      case edgetpu::Stream::output: call.output_transfer += bytes; break;
      case edgetpu::Stream::input: call.input_transfer += bytes; break;
      case edgetpu::Stream::parameters: call.parameter_transfer += bytes; break;
      case edgetpu::Stream::scratch:
        (hint.direction() == edgetpu::Direction::from_chip ? call.scratch_writes : call.scratch_reads) += bytes;
        break;
    }
  });
  // A program with loops lists only its first transfers.
  call.input_transfer = std::max(call.input_transfer, port_bytes(program.inputs()));
  call.output_transfer = std::max(call.output_transfer, port_bytes(program.outputs()));
  call.parameter_transfer = std::max(call.parameter_transfer, call.streamed_parameters);
}

void read_program(const edgetpu::Program& program, CompiledCall& call) {
  Bytes instructions = 0;
  for_each(program.chunks(),
           [&](const edgetpu::Chunk& chunk) { instructions += std::ssize(view(chunk.instructions())); });
  const std::string_view parameters = view(program.parameters());
  call.selection_matrices += selection_matrix_bytes(parameters);
  if (program.role() == edgetpu::Role::fills_cache) {
    call.cache_instructions += instructions;
    call.cached_parameters += std::ssize(parameters);
    return;
  }
  call.run_instructions += instructions;
  call.streamed_parameters += std::ssize(parameters);
  call.scratch = std::max(program.scratch_bytes(), 0);
  call.activation_peak_per_core = std::max(program.bytes_per_core(), 0);
  read_transfers(program, call);
}

/// A damaged file may point many tables at the same bytes, so the total that is read is limited.
void spend(Bytes& budget, std::string_view part) {
  budget -= std::ssize(part);
  if (budget < 0) damaged_package("package");
}

/// The operator's options are a FlexBuffers map, and the package is one of its strings.
void read_call(std::string_view options, CompiledModel& model) {
  const std::vector<std::uint8_t> bytes(options.begin(), options.end());
  std::vector<std::uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &visited)) damaged_package("operator");
  const flexbuffers::String text = flexbuffers::GetRoot(bytes).AsMap()["4"].AsString();
  const std::string_view packed(text.c_str(), text.size());
  if (packed.size() < 8 || !edgetpu::PackageBufferHasIdentifier(packed.data())) damaged_package("operator");

  const Nested<edgetpu::Package> package(packed, "package");
  const Nested<edgetpu::Programs> programs(view(package->programs()), "package");
  model.min_runtime = std::max<std::int64_t>(model.min_runtime, package->min_runtime());
  CompiledCall& call = model.calls.emplace_back();
  Bytes budget = std::ssize(packed);
  for_each(programs->list(), [&](const flatbuffers::String& program) {
    spend(budget, view(&program));
    read_program(*Nested<edgetpu::Program>(view(&program), "executable"), call);
  });
}

std::string_view operator_name(const tflite::OperatorCode& code) {
  if (code.custom_code() != nullptr && code.custom_code()->size() > 0) return view(code.custom_code());
  const int number = std::max<int>(code.small_code(), code.code());
  return to_string(op_kind_of_tflite(number));
}

void read_inputs(const tflite::SubGraph& graph, CompiledModel& model) {
  if (graph.inputs() == nullptr || graph.tensors() == nullptr) return;
  for (const std::int32_t input : *graph.inputs()) {
    if (input < 0 || std::cmp_greater_equal(input, graph.tensors()->size())) damaged_package("list of inputs");
    Shape& shape = model.inputs.emplace_back();
    if (const auto* extents = graph.tensors()->Get(input)->shape()) {
      for (const std::int32_t extent : *extents) shape.push_back(extent);
    }
  }
}

CompiledModel read_model(std::string_view bytes) {
  if (!is_tflite(bytes)) throw InputError("it is no TFLite file; give the _edgetpu.tflite that edgetpu_compiler wrote");
  const tflite::Model& file = verified_tflite(bytes);
  const tflite::SubGraph& graph = *file.subgraphs()->Get(0);
  CompiledModel model{.file_bytes = std::ssize(bytes)};
  read_inputs(graph, model);
  std::map<std::string_view, std::int64_t> on_host;
  Bytes budget = model.file_bytes;
  for_each(graph.operators(), [&](const tflite::Operator& op) {
    if (file.operator_codes() == nullptr || op.opcode_index() >= file.operator_codes()->size())
      damaged_package("operator");
    const std::string_view name = operator_name(*file.operator_codes()->Get(op.opcode_index()));
    if (name != "edgetpu-custom-op") {
      ++on_host[name];
      return;
    }
    spend(budget, view(op.custom_options()));
    read_call(view(op.custom_options()), model);
  });
  if (model.calls.empty()) {
    throw InputError("no part of it is compiled for the Edge TPU; `ledge estimate` reads a source model");
  }
  for (const auto& [op, count] : on_host) model.host_operators.push_back({std::string(op), count});
  return model;
}

}  // namespace

CompiledCall CompiledModel::total() const {
  CompiledCall sum;
  for (const CompiledCall& call : calls) {
    for (const auto field :
         {&CompiledCall::cached_parameters, &CompiledCall::streamed_parameters, &CompiledCall::selection_matrices,
          &CompiledCall::run_instructions, &CompiledCall::cache_instructions, &CompiledCall::scratch,
          &CompiledCall::input_transfer, &CompiledCall::output_transfer, &CompiledCall::parameter_transfer,
          &CompiledCall::scratch_writes, &CompiledCall::scratch_reads}) {
      sum.*field = checked_add(sum.*field, call.*field);
    }
    sum.activation_peak_per_core = std::max(sum.activation_peak_per_core, call.activation_peak_per_core);
  }
  return sum;
}

std::int64_t CompiledModel::host_operator_count() const {
  std::int64_t count = 0;
  for (const HostOperators& kind : host_operators) count += kind.count;
  return count;
}

CompiledModel parse_compiled_model(const std::string& name, std::string_view bytes) {
  try {
    CompiledModel model = read_model(bytes);
    model.name = name;
    return model;
  } catch (const InputError& error) {
    throw InputError("{}: {}", name, error.what());
  }
}

CompiledModel load_compiled_model(const std::string& path) {
  return parse_compiled_model(path, MappedFile(path, limits::kModelFileBytes).bytes());
}

}  // namespace ledge
