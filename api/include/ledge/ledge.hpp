// ledge for other programs. This header is the whole of its public C++ surface; see docs/reference/cpp.md.
//
// The classes are handles to data that never changes: copies are cheap, and any number of threads may share one. They
// have no move operations, so that none is ever empty.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#if defined(_WIN32)
#define LEDGE_API
#else
#define LEDGE_API [[gnu::visibility("default")]]
#endif

namespace ledge {
// ledge's own sources have a Model and a Hardware too, and call those of this header v1::Model and v1::Hardware.
#if defined(LEDGE_OWN_SOURCE)
namespace v1 {
#else
inline namespace v1 {
#endif

/// Bad input. The message names the file, the place and the remedy.
class LEDGE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How to read a model where its file is ambiguous. Each function returns a changed copy.
class LEDGE_API Reading {
 public:
  Reading();
  Reading(const Reading&) = default;
  Reading& operator=(const Reading&) = default;

  /// `--assume LAYER=READING`.
  [[nodiscard]] Reading assume(const std::string& layer, const std::string& reading) const;
  /// `--form`: "conv" or "gemm", for a SCALE-Sim topology.
  [[nodiscard]] Reading form(const std::string& name) const;
  /// `--signature`: the entry point of a TFLite file that has several.
  [[nodiscard]] Reading signature(const std::string& name) const;
  /// `--trips`: how often to run each loop that the data ends. Throws Error below 1.
  [[nodiscard]] Reading trips(std::int64_t count) const;

 private:
  friend struct Handles;
  struct Data;
  std::shared_ptr<const Data> data_;
};

/// A network, read once and evaluated at any size.
class LEDGE_API Model {
 public:
  /// Reads a file, or the built-in example of that name. Throws Error.
  static Model load(const std::string& path_or_example, const Reading& reading = {});
  /// Reads the contents of a file, and keeps no pointer to them. The extension of `name` tells the format.
  static Model parse(const std::string& name, std::string_view bytes, const Reading& reading = {});
  Model(const Model&) = default;
  Model& operator=(const Model&) = default;

  std::string name() const;
  /// What the file holds that is not modelled.
  std::vector<std::string> warnings() const;

 private:
  friend struct Handles;
  struct Data;
  Model() = default;
  std::shared_ptr<const Data> data_;
};

/// An accelerator, with its link and its host.
class LEDGE_API Hardware {
 public:
  /// Reads a preset, a YAML file or a SCALE-Sim .cfg. Throws Error.
  static Hardware load(const std::string& preset_or_path);
  /// Reads the contents of a YAML file.
  static Hardware parse(const std::string& name, std::string_view yaml);
  Hardware(const Hardware&) = default;
  Hardware& operator=(const Hardware&) = default;

  /// A copy with keys changed, each written as for `--set`: with({"array.rows=64", "clock=2 GHz"}). Throws Error.
  [[nodiscard]] Hardware with(const std::vector<std::string>& settings) const;

  std::string name() const;
  /// A hardware file that holds every key, as `ledge config show` prints it.
  std::string yaml() const;
  /// Keys that were set and have no effect.
  std::vector<std::string> warnings() const;

 private:
  friend struct Handles;
  struct Data;
  Hardware() = default;
  std::shared_ptr<const Data> data_;
};

/// The size of a model's inputs. Whatever is left out keeps the size in the file.
struct Size {
  std::optional<std::int64_t> width;
  std::optional<std::int64_t> height;
  std::optional<std::int64_t> batch;
  std::map<std::string, std::int64_t> dims;  ///< Symbolic dimensions, by name.
  /// Whole shapes, in the file's layout, by the input's name. The name of a model's only input may be empty.
  std::map<std::string, std::vector<std::int64_t>> inputs;
};

/// How to compile and time a model. Each function stands for the flag of its name, and returns a changed copy.
class LEDGE_API Options {
 public:
  Options();
  Options(const Options&) = default;
  Options& operator=(const Options&) = default;

  /// "analytic" or "systemc". Throws Error.
  [[nodiscard]] Options engine(const std::string& name) const;
  /// "latency", "energy", "edp" or "traffic". Throws Error.
  [[nodiscard]] Options objective(const std::string& name) const;
  [[nodiscard]] Options multiple_subgraphs(bool on = true) const;
  [[nodiscard]] Options assume_quantized(bool on = true) const;
  [[nodiscard]] Options no_fusion(bool on = true) const;
  [[nodiscard]] Options cut(const std::vector<std::string>& tensors) const;
  /// Each takes "int4", "int8", "int16", "float8", "float16", "bfloat16" or "float32". Throws Error.
  [[nodiscard]] Options weights(const std::string& type) const;
  [[nodiscard]] Options activations(const std::string& type) const;
  [[nodiscard]] Options kv_cache(const std::string& type) const;

 private:
  friend struct Handles;
  struct Data;
  std::shared_ptr<const Data> data_;
};

// Only ledge makes the next three, and hands out pointers to them, so a later release may add members at their ends.

/// The figures of one inference.
struct Totals {
  std::int64_t macs = 0;
  std::int64_t accelerator_operators = 0;
  std::int64_t host_operators = 0;
  std::int64_t cached_parameter_bytes = 0;
  std::int64_t streamed_parameter_bytes = 0;
  std::int64_t instruction_bytes = 0;
  std::int64_t spill_bytes = 0;
  std::int64_t off_chip_bytes = 0;
  std::int64_t compiled_file_bytes = 0;
  std::int64_t compute_cycles = 0;
  std::int64_t total_cycles = 0;
  double first_latency_ms = 0;   ///< With the parameters still to be loaded into the cache.
  double steady_latency_ms = 0;  ///< Of a warm inference.
  double energy_pj = 0;          ///< 0 where the hardware does not model it.
  double area_mm2 = 0;           ///< Likewise.
  double utilisation = 0;        ///< Of the multipliers, from 0 to 1.
  std::string compiles;          ///< "likely", "at_risk" or "fails".
};

/// One operator of the model.
struct Layer {
  std::string name;
  std::string op;
  std::vector<std::int64_t> output_shape;  ///< In the file's layout.
  bool on_host = false;
  std::string host_reason;  ///< The rule that keeps it off the accelerator; empty if none does.
  std::int64_t cycles = 0;
  double latency_ms = 0;
  std::int64_t cached_parameter_bytes = 0;
  std::int64_t streamed_parameter_bytes = 0;
  std::int64_t instruction_bytes = 0;
  std::int64_t spill_bytes = 0;
};

/// One choice of the compiler, with the two numbers that it compared.
struct Decision {
  std::string layer;   ///< Or "(whole model)".
  std::string rule;    ///< A name that stays the same from release to release.
  std::string tensor;  ///< Empty if the choice is about none.
  std::int64_t needed = 0;
  std::int64_t available = 0;
  bool assumed = false;  ///< No evidence confirms the rule for this case.
  std::string message;
};

/// One model at one size on one hardware. It keeps both alive. All but `totals` is worked out when it is asked for.
class LEDGE_API Result {
 public:
  Result(const Result&) = default;
  Result& operator=(const Result&) = default;

  /// Valid as long as this result, or a copy of it.
  const Totals& totals() const;
  std::vector<std::shared_ptr<const Layer>> layers() const;
  std::vector<std::shared_ptr<const Decision>> decisions() const;
  /// A sentence for each shape that was guessed, and for each rule that was applied without evidence.
  std::vector<std::string> assumptions() const;
  /// Those of the hardware, of options that have no effect on it, and of the model.
  std::vector<std::string> warnings() const;
  /// All of `ledge estimate --json`.
  std::string json() const;

 private:
  friend struct Handles;
  struct Data;
  Result() = default;
  std::shared_ptr<const Data> data_;
};

/// Sizes, compiles and times the model. Throws Error; where the size cannot work, it names the nearest that do.
LEDGE_API Result evaluate(const Model& model, const Hardware& hardware, const Size& size = {},
                          const Options& options = {});

struct Prediction {
  std::int64_t macs = 0;
  std::int64_t host_operators = 0;
  std::int64_t cached_parameter_bytes = 0;
  std::int64_t streamed_parameter_bytes = 0;
  std::int64_t spill_bytes = 0;
  std::int64_t compiled_file_bytes = 0;
  std::int64_t total_cycles = 0;
  double first_latency_ms = 0;
  double steady_latency_ms = 0;
  std::string json;  ///< All of `ledge estimate --json`.
};

/// `ledge estimate MODEL FLAGS...`, as in predict("model.tflite", {"--width", "801"}). Throws Error.
LEDGE_API Prediction predict(const std::string& model, const std::vector<std::string>& flags = {});

struct Output {
  int status = 0;  ///< 0 done, 1 a check failed, 2 bad input, 3 a fault in ledge, 130 cancelled.
  std::string out;
  std::string err;
};

/// Runs any ledge command in this process, as in run({"sweep", "model.tflite", "--width", "32:5000", "--json"}).
/// A sweep asks `cancelled` from its threads, and stops once it is true. So does a simulation.
LEDGE_API Output run(const std::vector<std::string>& arguments, const std::function<bool()>& cancelled = {});

}  // namespace v1
}  // namespace ledge
