#include "sim/systemc/kernel.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "support/system.hpp"

namespace ledge {
namespace {

TEST(Kernel, AWorkerProcessEndsWhenItsSweepIsCancelled) {
  const auto forever = []() -> std::string {
    while (true) std::this_thread::sleep_for(std::chrono::seconds(1));
  };
  int asked = 0;
  EXPECT_EQ(run_isolated(forever, [&asked] { return ++asked > 1; }), "");
}

TEST(Kernel, AWorkerForkedWhileAnotherThreadSimulatesCanSimulate) {
  std::promise<void> started;
  const std::jthread other([&] {
    const systemc::Kernel kernel;
    started.set_value();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  });
  started.get_future().wait();
  const auto work = [] {
    alarm(20);  // A deadlock ends the worker, and so fails the test.
    const systemc::Kernel kernel;
    return std::string("done");
  };
  EXPECT_EQ(run_isolated(work), "done");
}

}  // namespace
}  // namespace ledge
