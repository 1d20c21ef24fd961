#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importers/timeloop/expression.hpp"

namespace ledge::timeloop {

/// The attributes of one component. Each is asked for by all of the names that it has had.
class Attributes {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// `own` may be null. The maps of `outer` from `inherited_from` on supply what it lacks.
  Attributes(const YamlNode* own, Scope outer, std::size_t inherited_from);

  const YamlNode* find(Names names) { return search(names, inherited_from_); }
  /// Also among the variables, and the attributes that are not handed down.
  const YamlNode* find_in_scope(Names names) { return search(names, 0); }
  /// Nothing for a negative or infinite one, by which Timeloop's files say that there is no limit.
  std::optional<double> number(Names names);
  std::optional<std::int64_t> count(Names names, std::int64_t most);

  /// Adds the names of its own that nobody asked for, unless they are at a value that does nothing.
  void list_unused(std::set<std::string>& names, const std::string& prefix = {}) const;

 private:
  const YamlNode* search(Names names, std::size_t first_map);

  const YamlNode* own_;
  std::vector<const YamlNode*> scope_;
  std::size_t inherited_from_;
  std::size_t found_in_ = 0;  ///< How many maps of `scope_` the last that was found may refer to.
  std::vector<std::string_view> asked_{"name", "version"};
};

}  // namespace ledge::timeloop
