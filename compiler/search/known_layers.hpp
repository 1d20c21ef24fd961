#pragma once

#include <map>
#include <unordered_map>

#include "compiler/search/mapper.hpp"

namespace ledge {

/// What a layer costs in endless room, whatever its pins.
struct LayerFloor {
  const MappedLayer* mapped = nullptr;
  const MappedLayer* on_chip = nullptr;  ///< If nothing crossed the link.
  TilePipeline once;
};

/// The mapper's answers for one hardware and objective. Each follows from its question alone, never from those asked
/// before, so they can serve one point of a sweep after another.
class KnownLayers {
 public:
  class Entry {
   public:
    /// A different one for each entry.
    std::int64_t number() const { return number_; }

   private:
    friend KnownLayers;
    std::int64_t number_ = 0;
    const TiledLayer* layer_ = nullptr;
    const LayerMapping* pins_ = nullptr;
    std::map<Bytes, MappedLayer> by_room_;
    const MappedLayer* unlimited_ = nullptr;
    std::optional<LayerFloor> floor_;
  };

  /// More than any memory has.
  static constexpr Bytes kEndlessRoom = Bytes{1} << 52U;

  /// All three must outlive the calls that follow.
  void use(Mapper& mapper, const Hardware& hardware, Objective objective);
  const Hardware& hardware() const { return *hardware_; }
  Objective objective() const { return objective_; }

  /// `pins` must outlive the entry.
  Entry& entry(const TiledLayer& layer, const LayerMapping& pins = kNothingPinned);
  /// As `Mapper::map`.
  const MappedLayer& map(Entry& entry, Bytes room);
  const LayerFloor& floor(Entry& entry);

  std::size_t size() const { return entries_.size(); }

 private:
  using Question = std::pair<TiledLayer, const LayerMapping*>;
  struct QuestionHash {
    std::size_t operator()(const Question& question) const;
  };

  const MappedLayer& search(Entry& entry, Bytes room);

  Mapper* mapper_ = nullptr;
  const Hardware* hardware_ = nullptr;
  Objective objective_{};
  std::unordered_map<Question, Entry, QuestionHash> entries_;
};

}  // namespace ledge
