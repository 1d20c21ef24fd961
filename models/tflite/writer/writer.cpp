#include "models/tflite/writer/writer.hpp"

#include <stored_file_generated.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "models/tflite/writer/appended_zip.hpp"
#include "models/tflite/writer/new_options.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

using flatbuffers::Offset;
using flatbuffers::Vector;

/// The source moves by a multiple of this, so that its weights stay aligned.
constexpr std::size_t kAlignment = 16;
/// The one-byte field of an operator code holds this for the codes that do not fit it.
constexpr std::int32_t kLargestSmallCode = 127;

[[noreturn]] void cannot_rewrite(std::string_view what) {
  throw InputError("the TFLite file is damaged ({}); copy or convert it again", what);
}

/// A table that is made anew would lose a field that a later TFLite added after `last`.
template <typename Table>
void refuse_later_fields(const Table& typed, flatbuffers::voffset_t last) {
  const auto& table = reinterpret_cast<const flatbuffers::Table&>(typed);
  const int end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table.GetVTable());
  for (int field = last + 2; field < end; field += 2) {
    if (table.CheckField(static_cast<flatbuffers::voffset_t>(field)))
      throw InputError(
          "the file has fields that are newer than TensorFlow 2.19's and would be lost; convert it with that");
  }
}

/// `make` of each item; null for a list that is absent.
template <typename Item, typename Make>
Offset<Vector<Offset<Item>>> remake(flatbuffers::FlatBufferBuilder& builder, const Vector<Offset<Item>>* stored,
                                    const Make& make) {
  if (stored == nullptr) return {};
  std::vector<Offset<Item>> items;
  for (const Item* item : *stored) items.push_back(make(*item));
  return builder.CreateVector(items);
}

template <typename Integer>
std::string integer_bytes(const std::vector<std::int64_t>& values) {
  std::string bytes;
  for (const std::int64_t value : values) {
    const Integer stored = flatbuffers::EndianScalar(static_cast<Integer>(value));
    bytes.append(reinterpret_cast<const char*>(&stored), sizeof stored);
  }
  return bytes;
}

class Writer {
 public:
  /// `shift` is how far the source moves, which offsets from the start of the file must follow.
  Writer(const TfliteSource& source, const SizedGraph& sized, const TfliteEdits& edits, std::size_t shift)
      : source_(source), sized_(sized), graph_(*sized.graph), edits_(edits), shift_(shift) {}

  std::string write() {
    // A builder fills its buffer from the end, so the source comes last, and with it any archive appended to it.
    const std::string_view bytes = source_.bytes();
    const std::size_t padding = flatbuffers::PaddingBytes(bytes.size(), kAlignment);
    builder_.TrackMinAlign(kAlignment);
    builder_.Pad(padding);
    builder_.PushBytes(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    source_start_ = builder_.GetSize();
    stored_file::FinishModelBuffer(builder_, model());
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize() - padding};
  }

  bool used_shift() const { return used_shift_; }

 private:
  template <typename Stored>
  Offset<Stored> kept(const Stored* stored) const {
    if (stored == nullptr) return {};
    return source_start_ -
           static_cast<flatbuffers::uoffset_t>(reinterpret_cast<const char*>(stored) - source_.bytes().data());
  }

  /// 0 and 1 stand for no offset.
  std::uint64_t shifted(std::uint64_t offset) {
    used_shift_ = used_shift_ || offset > 1;
    return offset > 1 ? offset + shift_ : offset;
  }

  Offset<stored_file::Model> model() {
    const stored_file::Model& stored = source_.root();
    refuse_later_fields(stored, stored_file::Model::VT_SIGNATURES);
    for (flatbuffers::uoffset_t i = 0; stored.buffers() != nullptr && i < stored.buffers()->size(); ++i) {
      const stored_file::Buffer* const buffer = stored.buffers()->Get(i);
      buffers_.push_back(buffer->offset() > 1
                             ? stored_file::CreateBuffer(builder_, {}, shifted(buffer->offset()), buffer->size())
                             : kept(buffer));
    }
    const auto signatures = remake(builder_, stored.signatures(), [this](const auto& each) { return signature(each); });
    bool is_main = true;
    const auto subgraphs = remake(builder_, stored.subgraphs(),
                                  [&](const auto& each) { return subgraph(each, std::exchange(is_main, false)); });
    const auto codes = builder_.CreateVector(codes_);
    const auto buffers = builder_.CreateVector(buffers_);
    return stored_file::CreateModel(builder_, stored.version(), codes, subgraphs, kept(stored.description()), buffers,
                                    kept(stored.metadata_buffer()), kept(stored.metadata()), signatures);
  }

  Offset<stored_file::Signature> signature(const stored_file::Signature& stored) {
    if (stored.subgraph() != 0) return kept(&stored);
    const auto renumber = [this](const stored_file::NamedTensor& named) {
      return stored_file::CreateNamedTensor(builder_, kept(named.name()), place(static_cast<TensorId>(named.tensor())));
    };
    const auto inputs = remake(builder_, stored.inputs(), renumber);
    const auto outputs = remake(builder_, stored.outputs(), renumber);
    return stored_file::CreateSignature(builder_, inputs, outputs, kept(stored.key()), kept(stored.retired_tag()));
  }

  /// Every subgraph's operators are made anew, because the codes that are no longer used must leave the table: an
  /// interpreter refuses a file for any code that it does not know.
  Offset<stored_file::SubGraph> subgraph(const stored_file::SubGraph& stored, bool is_main) {
    refuse_later_fields(stored, stored_file::SubGraph::VT_DEBUG_INDEX);
    if (!is_main) {
      const auto operators = remake(builder_, stored.operators(), [this](const stored_file::Operator& op) {
        return stored_operator(op, kept(op.inputs()), kept(op.outputs()), kept(op.intermediates()));
      });
      return stored_file::CreateSubGraph(builder_, kept(stored.tensors()), kept(stored.inputs()),
                                         kept(stored.outputs()), operators, kept(stored.name()), stored.debug_index());
    }
    const auto inputs = places(graph_.inputs);
    std::vector<Offset<stored_file::Operator>> operators;
    operators.reserve(graph_.operators.size());
    for (LayerId layer = 0; layer < std::ssize(graph_.operators); ++layer) operators.push_back(main_operator(layer));
    const auto outputs = places(graph_.outputs);
    const auto tensors = builder_.CreateVector(tensors_);
    return stored_file::CreateSubGraph(builder_, tensors, inputs, outputs, builder_.CreateVector(operators),
                                       kept(stored.name()), stored.debug_index());
  }

  Offset<stored_file::Operator> main_operator(LayerId layer) {
    const Operator& op = graph_.operators[layer];
    const OperatorEdit& edit = edits_.operators[layer];
    const auto inputs = places(op.inputs);
    const auto outputs = places(op.outputs);
    if (edit.stored == kWholeModel) {
      const NewOptions options = write_options(builder_, op, edit.activation, sized_);
      const std::uint32_t code = code_index(traits_of(op.kind).tflite_code, op.version, nullptr);
      return stored_file::CreateOperator(builder_, code, inputs, outputs, options.tag, options.table);
    }
    const stored_file::Operator& stored = source_.op(edit.stored);
    const Vector<std::int32_t>* const scratch = stored.intermediates();
    return stored_operator(stored, inputs, outputs,
                           scratch == nullptr ? 0 : places({scratch->begin(), scratch->end()}));
  }

  Offset<stored_file::Operator> stored_operator(const stored_file::Operator& op, Offset<Vector<std::int32_t>> inputs,
                                                Offset<Vector<std::int32_t>> outputs,
                                                Offset<Vector<std::int32_t>> intermediates) {
    refuse_later_fields(op, stored_file::Operator::VT_DEBUG_INDEX);
    if (op.opcode_index() >= source_.root().operator_codes()->size()) cannot_rewrite("an operator has no code");
    const stored_file::OperatorCode& code = *source_.root().operator_codes()->Get(op.opcode_index());
    const std::uint32_t index =
        code_index(std::max<std::int32_t>(code.small_code(), code.code()), code.version(), code.custom_code());
    return stored_file::CreateOperator(builder_, index, inputs, outputs, op.options_tag(), kept(op.options()),
                                       kept(op.custom_options()), op.custom_format(), kept(op.mutating_inputs()),
                                       intermediates, shifted(op.large_options_offset()), op.large_options_size(),
                                       op.second_options_tag(), kept(op.second_options()), op.debug_index());
  }

  std::uint32_t code_index(std::int32_t code, std::int32_t version, const flatbuffers::String* custom) {
    const std::string_view name = custom == nullptr ? "" : std::string_view(custom->c_str(), custom->size());
    const auto [entry, added] = code_indices_.try_emplace({code, version, name}, codes_.size());
    if (added) {
      const auto small = static_cast<std::int8_t>(std::min(code, kLargestSmallCode));
      codes_.push_back(stored_file::CreateOperatorCode(builder_, small, kept(custom), version, code));
    }
    return static_cast<std::uint32_t>(entry->second);
  }

  /// A tensor's index in the new file. It is written when first named, so those that nothing uses are left out.
  std::int32_t place(TensorId id) {
    if (id == kNoTensor) return id;
    if (id < 0 || id >= std::ssize(graph_.tensors)) cannot_rewrite("it names a tensor that it lacks");
    const auto [entry, added] = places_.try_emplace(id, tensors_.size());
    if (added) tensors_.push_back(id < source_.tensors() ? stored_tensor(id) : new_tensor(id));
    return static_cast<std::int32_t>(entry->second);
  }

  Offset<Vector<std::int32_t>> places(std::vector<TensorId> ids) {
    for (TensorId& id : ids) id = place(id);
    return builder_.CreateVector(ids);
  }

  Offset<Vector<std::int32_t>> shape(TensorId id) {
    return builder_.CreateVector(sized_.shapes[id].begin(), sized_.shapes[id].rank());
  }

  Offset<stored_file::Tensor> stored_tensor(TensorId id) {
    const stored_file::Tensor& stored = source_.tensor(id);
    if (!edits_.tensors[id].reshaped) return kept(&stored);
    refuse_later_fields(stored, stored_file::Tensor::VT_VARIANTS);
    return stored_file::CreateTensor(builder_, shape(id), stored.type(), stored.buffer(), kept(stored.name()),
                                     kept(stored.quantization()), stored.is_variable(), kept(stored.sparsity()), {},
                                     true, kept(stored.variants()));
  }

  Offset<stored_file::Tensor> new_tensor(TensorId id) {
    const Tensor& tensor = graph_.tensors[id];
    const TensorEdit& edit = edits_.tensors[id];
    Offset<stored_file::Quantization> quantization;
    if (edit.quantization) {
      const auto scale = builder_.CreateVector(std::vector{static_cast<float>(edit.quantization->scale)});
      const auto zero_point = builder_.CreateVector(std::vector{edit.quantization->zero_point});
      quantization = stored_file::CreateQuantization(builder_, {}, {}, scale, zero_point);
    } else if (edit.like != kNoTensor) {
      quantization = kept(source_.tensor(edit.like).quantization());
    }
    const std::string integers = tensor.type == DataType::int64 ? integer_bytes<std::int64_t>(tensor.values)
                                                                : integer_bytes<std::int32_t>(tensor.values);
    const std::uint32_t buffer = add_buffer(edit.data.empty() ? integers : edit.data);
    const auto name = builder_.CreateString(tensor.name);
    return stored_file::CreateTensor(builder_, shape(id), static_cast<std::int8_t>(tensor.type), buffer, name,
                                     quantization, false, {}, {}, true);
  }

  std::uint32_t add_buffer(std::string_view data) {
    Offset<Vector<std::uint8_t>> contents;
    if (!data.empty()) {
      if (builder_.GetSize() + data.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
        throw InputError("the changed model would be past TFLite's limit of 2 GiB; leave the change out with --skip");
      builder_.ForceVectorAlignment(data.size(), 1, kAlignment);
      contents = builder_.CreateVector(reinterpret_cast<const std::uint8_t*>(data.data()), data.size());
    }
    buffers_.push_back(stored_file::CreateBuffer(builder_, contents));
    return static_cast<std::uint32_t>(buffers_.size() - 1);
  }

  const TfliteSource& source_;
  const SizedGraph& sized_;
  const Graph& graph_;
  const TfliteEdits& edits_;
  std::size_t shift_;
  bool used_shift_ = false;
  flatbuffers::FlatBufferBuilder builder_;
  flatbuffers::uoffset_t source_start_ = 0;  ///< As a builder counts, from the end.
  std::vector<Offset<stored_file::Buffer>> buffers_;
  std::vector<Offset<stored_file::Tensor>> tensors_;
  std::vector<Offset<stored_file::OperatorCode>> codes_;
  std::map<TensorId, std::size_t> places_;
  std::map<std::tuple<std::int32_t, std::int32_t, std::string_view>, std::size_t> code_indices_;
};

}  // namespace

std::string write_tflite(const TfliteSource& source, const SizedGraph& sized, const TfliteEdits& edits) {
  // How far the source moves is known only once the tables are written, and does not change their size.
  Writer first(source, sized, edits, 0);
  std::string file = first.write();
  const std::size_t shift = file.size() - source.bytes().size();
  if (first.used_shift()) file = Writer(source, sized, edits, shift).write();
  shift_appended_zip(file, shift);
  return file;
}

}  // namespace ledge
