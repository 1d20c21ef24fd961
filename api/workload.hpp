#pragma once

#include <ledge/workload.hpp>

#include "api/handles.hpp"
#include "sim/data/data_run.hpp"

namespace ledge::v1 {

struct Workload::Data {
  Result result;
};

/// Throws Error, with the reason, for a program that cannot carry data.
std::unique_ptr<machine::DataRun> data_run_of(const Evaluation& compiled);

}  // namespace ledge::v1
