#include "compiler/search/known_layers.hpp"

#include <bit>

namespace ledge {

std::size_t KnownLayers::QuestionHash::operator()(const Question& question) const {
  const auto& [layer, pins] = question;
  std::size_t hash = std::hash<const LayerMapping*>{}(pins) + static_cast<std::size_t>(layer.nest.input_columns);
  for (const std::int64_t extent : extents_of(layer.nest)) hash = hash * 8191 + static_cast<std::size_t>(extent);
  for (const Supply& supply : layer.supplies) hash = hash * 2 + (supply.off_chip > 0 ? 1 : 0);
  return hash;
}

void KnownLayers::use(Mapper& mapper, const Hardware& hardware, Objective objective) {
  mapper_ = &mapper;
  hardware_ = &hardware;
  objective_ = objective;
  mapper.start(hardware, objective);
}

KnownLayers::Entry& KnownLayers::entry(const TiledLayer& layer, const LayerMapping& pins) {
  const bool pinned = pins.tiled || pins.halo != kNothingPinned.halo;
  auto& [question, found] = *entries_.try_emplace({layer, pinned ? &pins : &kNothingPinned}).first;
  if (found.layer_ != nullptr) return found;
  found.number_ = std::ssize(entries_);
  found.layer_ = &question.first;
  found.pins_ = question.second;
  return found;
}

const LayerFloor& KnownLayers::floor(Entry& entry) {
  if (entry.floor_) return *entry.floor_;
  TiledLayer layer = *entry.layer_;
  LayerFloor floor{.mapped = &map(this->entry(layer), kEndlessRoom),
                   .once = CostedTiling(layer, *hardware_, Tiling{}).pipeline};
  for (Supply& supply : layer.supplies) supply.off_chip = 0;
  for (const Operand operand : {Operand::inputs, Operand::weights}) layer.supplies[slot(operand)].buffered = 0;
  floor.on_chip = &map(this->entry(layer), kEndlessRoom);
  return entry.floor_.emplace(floor);
}

const MappedLayer& KnownLayers::search(Entry& entry, Bytes room) {
  if (const auto found = entry.by_room_.find(room); found != entry.by_room_.end()) return found->second;
  mapper_->forget_answers();
  return entry.by_room_.emplace(room, mapper_->map(*entry.layer_, room, *entry.pins_)).first->second;
}

const MappedLayer& KnownLayers::map(Entry& entry, Bytes room) {
  // The best in more room is still the best if it fits, and what cannot fit there cannot here.
  const auto serves = [room](const MappedLayer& mapped) { return !mapped.fits || mapped.room_bytes <= room; };
  if (entry.unlimited_ == nullptr) entry.unlimited_ = &search(entry, kEndlessRoom);
  if (serves(*entry.unlimited_)) return *entry.unlimited_;
  const auto quarter = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(room)) / 4);
  const MappedLayer& rounded = search(entry, round_up(room, std::max<Bytes>(quarter, 1)));
  return serves(rounded) ? rounded : search(entry, room);
}

}  // namespace ledge
