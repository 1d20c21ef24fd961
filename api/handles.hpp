#pragma once

#include <filesystem>
#include <ledge/ledge.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "analysis/evaluation.hpp"
#include "api/pool.hpp"
#include "api/session.hpp"

// What lies behind the handles of the public header.
namespace ledge::v1 {

/// What was learnt while a model or a hardware was read.
struct Origin {
  explicit Origin(const Session& reading);

  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;  ///< Absolute, as the working folder may change.
};

struct Model::Data {
  Data(ledge::Model loaded, Origin from) : model(std::move(loaded)), origin(std::move(from)) {}

  ledge::Model model;
  Origin origin;
  // Storage that has already grown to this model's size, so that one more point allocates next to nothing.
  mutable Pool<Compiler> compilers;
  mutable Pool<Evaluation> evaluations;
};

struct Hardware::Data {
  Data(ledge::Hardware loaded, Origin from) : hardware(std::move(loaded)), origin(std::move(from)) {}

  ledge::Hardware hardware;
  Origin origin;
};

struct Reading::Data {
  ModelOptions options;
};

struct Options::Data {
  RunOptions options;
};

/// The only friend of the handles.
struct Handles {
  template <typename Handle>
  static const auto& data(const Handle& handle) {
    return *handle.data_;
  }

  template <typename Handle, typename... Parts>
  static Handle make(Parts&&... parts) {
    Handle handle;
    using Data = typename Handle::Data;
    handle.data_ = std::make_shared<const Data>(std::forward<Parts>(parts)...);
    return handle;
  }
};

/// Runs `work`, and turns bad input into the public exception.
template <typename Work>
auto publicly(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw Error(error.what());
  }
}

const Evaluation& evaluation_of(const Result& result);

/// Makes `name` stand for the handle in a command's request. No output of the session may replace its files.
void hold(Session& session, const std::string& name, const Model& model);
void hold(Session& session, const std::string& name, const Hardware& hardware);

}  // namespace ledge::v1
