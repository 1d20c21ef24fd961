#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/evaluation.hpp"
#include "analysis/loader.hpp"

namespace ledge {

/// The models, hardware and sizes that a command is asked about, in the user's own words. Every front fills one in.
///
/// A list holds one value for a single point, two for `explain`, and ranges or several values for a sweep.
struct Request {
  std::vector<std::string> models;
  std::vector<std::string> configs;
  std::vector<std::string> settings;  ///< KEY=VALUE.
  std::string clock;                  ///< "std", "max" or a frequency.
  std::vector<std::string> inputs;    ///< [NAME=]SHAPE.
  std::vector<std::string> widths;
  std::vector<std::string> heights;
  std::vector<std::string> sizes;
  std::vector<std::string> batches;
  std::vector<std::string> dims;  ///< NAME=EXTENT.
  ModelOptions reading;
  std::string trips;  ///< `reading.trips`, as typed.
  std::string engine = "analytic";
  std::string objective = "latency";
  std::string weights;  ///< A type, such as "int4"; likewise the next two.
  std::string activations;
  std::string kv_cache;
  bool multiple_subgraphs = false;
  bool assume_quantized = false;
  bool no_fusion = false;
  std::vector<std::string> cut;  ///< Each may hold several names, with commas between; "\," is a comma in a name.
  /// Finds what the names stand for. Copies of a request share it.
  std::shared_ptr<Loader> loader = std::make_shared<Loader>();

  /// `configs`, or the default one.
  std::vector<std::string> config_names() const;
  /// `settings`, with `clock` as one more.
  std::vector<std::string> all_settings() const;
  RunOptions run_options() const;
  /// `reading`, with `trips`.
  ModelOptions model_options() const;

  // For commands that work on one point. They refuse a second value.
  Model single_model() const;
  Hardware single_hardware() const;
  SizeRequest single_size() const;

  /// All of `models`, loaded.
  std::vector<Model> all_models() const;
  /// One of `config_names`, with `all_settings` applied.
  Hardware hardware(const std::string& config) const;
};

/// Reads the value of a size flag such as "--width": a whole number of at least 1.
std::int64_t parse_extent(std::string_view flag, std::string_view text);

/// The same for "--dim", which may be 0: an empty cache.
std::int64_t parse_dim(std::string_view flag, std::string_view text);

/// Reads the value of a flag such as "--weights".
DataType parse_tensor_type(std::string_view flag, std::string_view name);

/// Of the options that were given, and that this hardware has no use for.
std::vector<std::string> flag_warnings(const Hardware& hardware, const RunOptions& options);

/// Read the values of "--engine" and "--objective".
Engine parse_engine(std::string_view name);
Objective parse_objective(std::string_view name);

}  // namespace ledge
