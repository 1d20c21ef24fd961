#pragma once

#include <memory>
#include <ostream>

#include "sweeps/result.hpp"
#include "sweeps/sweep.hpp"

namespace ledge {

enum class SweepFormat : std::uint8_t { text, json, csv };

struct SweepStyle {
  SweepFormat format = SweepFormat::text;  ///< Of what goes to the stream.
  bool chart = false;                      ///< Whether the text has one.
  bool page = false;                       ///< Whether to gather an HTML page as well.
};

/// The reports on one sweep. Hand it the rows as they come, then an explanation of each of `cliffs_to_explain`, and
/// then the result. It writes nothing before the first row.
class SweepReport {
 public:
  /// Throws InputError if the sweep is too long for a page.
  SweepReport(const Sweep& sweep, SweepStyle style, std::ostream& out);
  ~SweepReport();

  /// Whether the result must have `all_cliffs`.
  bool lists_cliffs() const;
  /// Whether the rows should have their `shares`.
  bool wants_shares() const;
  void add(std::span<const Row> rows);

  std::vector<PlacedCliff> cliffs_to_explain(const SweepResult& result) const;
  /// It keeps only the words, since an explanation holds two whole evaluations.
  void add(const PlacedCliff& cliff, const Explanation& explanation);

  void finish(const SweepResult& result);
  /// Only if the style has one.
  std::string page(const SweepResult& result) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ledge
