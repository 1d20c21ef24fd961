#include "importers/timeloop/attributes.hpp"

#include <cmath>

#include "importers/timeloop/sections.hpp"
#include "support/text.hpp"

namespace ledge::timeloop {

Attributes::Attributes(const YamlNode* own, Scope outer, std::size_t inherited_from)
    : own_(own), scope_(outer.begin(), outer.end()), inherited_from_(inherited_from) {
  if (own != nullptr) scope_.push_back(own);
}

const YamlNode* Attributes::search(Names names, std::size_t first_map) {
  asked_.insert(asked_.end(), names);
  for (found_in_ = scope_.size(); found_in_ > first_map; --found_in_) {
    const YamlNode& map = *scope_[found_in_ - 1];
    // A variable may differ from an attribute in letter case alone.
    for (const std::string_view name : names) {
      for (const YamlNode& entry : map.entries()) {
        if (entry.key == name && !is_empty(&entry)) return &entry;
      }
      if (const YamlNode* const entry = find_any(map, {name})) return entry;
    }
  }
  return nullptr;
}

std::optional<double> Attributes::number(Names names) {
  const YamlNode* const entry = find(names);
  if (entry == nullptr) return std::nullopt;
  const double value = evaluate(*entry, Scope(scope_).first(found_in_));
  return value >= 0 && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> Attributes::count(Names names, std::int64_t most) {
  const YamlNode* const entry = find(names);
  if (entry == nullptr) return std::nullopt;
  return evaluate_count(*entry, Scope(scope_).first(found_in_), 1, most);
}

void Attributes::list_unused(std::set<std::string>& names, const std::string& prefix) const {
  constexpr std::size_t kMostNames = 40;
  if (own_ == nullptr) return;
  for (const YamlNode& entry : own_->entries()) {
    const bool neutral = same_name(entry.key, "reduction_supported") ? same_name(entry.scalar, "true")
                                                                     : is_empty(&entry) || entry.scalar == "0";
    if (!neutral && !find_name(entry.key, asked_) && names.size() < kMostNames) names.insert(prefix + entry.key);
  }
}

}  // namespace ledge::timeloop
