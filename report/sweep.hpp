#pragma once

#include <functional>
#include <ostream>

#include "sweeps/sweep.hpp"

namespace ledge {

enum class SweepFormat : std::uint8_t { text, json, csv };

struct SweepOutputs {
  SweepFormat format = SweepFormat::text;  ///< Of what goes to the stream.
  bool chart = false;                      ///< Whether the text has one.
  std::string csv;                         ///< Paths; empty for none.
  std::string html;
  bool resume = false;  ///< Keep the rows that `csv` already has.
};

/// Each may be empty, and may be called on any thread. Only `cancelled` is called on several at once.
struct SweepControl {
  std::function<bool()> cancelled;
  std::function<void(std::int64_t done, std::int64_t total)> progress;
};

/// Runs the sweep and writes its reports. Returns false if it was cancelled; every report is then valid, and holds the
/// points up to some point.
bool write_sweep(const Sweep& sweep, const SweepOutputs& outputs, std::ostream& out, const SweepControl& control = {});

/// Joins the CSV files of all the shards of one sweep, given in any order, into the file of the whole. Returns the
/// number of rows. Throws InputError, and writes nothing, if one is missing, repeated, unfinished or of another sweep.
std::int64_t merge_shards(const std::vector<std::string>& shards, const std::string& csv);

}  // namespace ledge
