#include "sim/machine/rows.hpp"

#include <algorithm>

namespace ledge::machine {
namespace {

void copy_bits(std::span<const std::byte> from, std::int64_t from_bit, std::span<std::byte> to, std::int64_t to_bit,
               std::int64_t bits) {
  if ((from_bit | to_bit | bits) % 8 == 0) {
    std::copy_n(from.begin() + from_bit / 8, bits / 8, to.begin() + to_bit / 8);
    return;
  }
  for (; bits > 0; --bits, ++from_bit, ++to_bit) {
    const std::byte bit = from[from_bit / 8] >> (from_bit % 8) & std::byte{1};
    std::byte& target = to[to_bit / 8];
    target = (target & ~(std::byte{1} << (to_bit % 8))) | bit << (to_bit % 8);
  }
}

}  // namespace

RowCursor::RowCursor(std::span<const Block> blocks, bool within_pixels)
    : blocks_(blocks), within_pixels_(within_pixels) {
  open_block();
}

void RowCursor::open_block() {
  while (!done() && blocks_.front().elements() == 0) blocks_ = blocks_.subspan(1);
  if (done()) return;
  const Block& block = blocks_.front();
  row_ = {block.first_bit, block.element_bits};
  position_ = {};
  const std::size_t most = within_pixels_ ? Block::kPixelAxes : block.axes.size();
  for (first_outer_axis_ = 0; first_outer_axis_ < most; ++first_outer_axis_) {
    const Block::Axis& axis = block.axes[first_outer_axis_];
    if (axis.count > 1 && axis.pitch_bits != row_.bits) break;
    row_.bits *= axis.count;
  }
}

void RowCursor::next() {
  const Block& block = blocks_.front();
  for (std::size_t i = first_outer_axis_; i < block.axes.size(); ++i) {
    const Block::Axis& axis = block.axes[i];
    row_.first_bit += axis.pitch_bits;
    if (++position_[i] < axis.count) return;
    row_.first_bit -= axis.count * axis.pitch_bits;
    position_[i] = 0;
  }
  blocks_ = blocks_.subspan(1);
  open_block();
}

Bytes bytes_of(RowCursor rows) {
  Bytes bytes = 0;
  for (; !rows.done(); rows.next()) bytes += rows.row().bytes();
  return bytes;
}

std::span<const std::byte> RowPacker::pack(RowCursor rows, std::span<const std::byte> bytes) {
  elements_.assign(bytes.size(), {});
  std::int64_t packed_bits = 0;
  for (; !rows.done(); rows.next()) {
    const Row& row = rows.row();
    copy_bits(bytes, row.first_bit % 8, elements_, packed_bits, row.bits);
    packed_bits += row.bits;
    bytes = bytes.subspan(row.bytes());
  }
  return std::span(elements_).first(ceil_div(packed_bits, 8));
}

std::span<std::byte> RowPacker::elements(const Command& store) {
  std::int64_t bits = 0;
  for (const Block& block : store.blocks) bits += block.elements() * block.element_bits;
  elements_.assign(ceil_div(bits, 8), {});
  return elements_;
}

void RowPacker::unpack(RowCursor rows, std::span<std::byte> bytes) {
  for (std::int64_t packed_bits = 0; !rows.done(); rows.next()) {
    const Row& row = rows.row();
    const Bytes last = row.bytes() - 1;
    const std::array<std::pair<bool, Bytes>, 2> ends{
        {{row.first_bit % 8 != 0, 0}, {(row.first_bit + row.bits) % 8 != 0, last}}};
    for (const auto& [split, offset] : ends) {
      if (split) bytes[offset] = split_bytes_[row.address() + offset];
    }
    copy_bits(elements_, packed_bits, bytes, row.first_bit % 8, row.bits);
    for (const auto& [split, offset] : ends) {
      if (split) split_bytes_[row.address() + offset] = bytes[offset];
    }
    packed_bits += row.bits;
    bytes = bytes.subspan(row.bytes());
  }
}

}  // namespace ledge::machine
