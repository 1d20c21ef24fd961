// The component, as a user's platform sees it: through the public headers, in the user's own kernel.
#include <gmock/gmock.h>

#include <deque>
#include <ledge/systemc.hpp>

#include "examples/platform/driver.hpp"
#include "tests/systemc/moody_memory.hpp"
#include "tests/systemc/protocol_checker.hpp"

// The SystemC library wants one, though the tests have a `main`.
extern "C" [[gnu::visibility("default")]] int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }

namespace ledge {
namespace {

using sc_core::SC_NS;
using testing::IsEmpty;
using namespace registers;

constexpr std::uint64_t kBase = 0x1'8000'0000;
constexpr const char* kSmallNetwork = R"(input: 1x14x15x9
layers:
  - {op: conv, filters: 21, kernel: 3}
  - {op: depthwise, kernel: 3, stride: 2}
  - {op: conv, filters: 7, kernel: 1})";

Result compiled(const std::string& preset, const std::vector<std::string>& settings = {}, const Options& options = {}) {
  return evaluate(Model::parse("small.yaml", kSmallNetwork), Hardware::load(preset).with(settings), {}, options);
}

/// Each test has a kernel of its own.
class Component : public testing::Test {
 protected:
  Component() {
    sc_core::sc_curr_simcontext = &kernel_;
    sc_core::sc_report_handler::set_verbosity_level(sc_core::SC_NONE);
    sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
  }
  ~Component() override { sc_core::sc_curr_simcontext = nullptr; }

 private:
  sc_core::sc_simcontext kernel_;
};

/// One accelerator, with a checker on each of its sockets.
struct Rig : sc_core::sc_module {
  Workload workload;
  Accelerator accelerator;
  Driver driver{"driver"};
  test::ProtocolChecker register_checker{"register_checker"};
  test::ProtocolChecker dma_checker{"dma_checker"};
  test::MoodyMemory memory{"memory"};

  Rig(const sc_core::sc_module_name& name, const Result& result, const sc_core::sc_time& period = {1, SC_NS})
      : sc_module(name), workload(result), accelerator("accelerator", {workload}, period) {
    driver.socket.bind(register_checker.in);
    register_checker.out.bind(accelerator.registers);
    accelerator.interrupt.bind(driver.interrupt);
    accelerator.dma.bind(dma_checker.in);
    dma_checker.out.bind(memory.socket);
    memory.base = kBase;
    memory.bytes.resize(workload.memory_bytes());
  }

  /// Returns the cycles.
  std::uint32_t infer(std::uint32_t flags = 0) {
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    driver.start(kBase, flags);
    EXPECT_EQ(driver.read(kStatus), kBusy);
    sc_core::sc_start();
    EXPECT_TRUE(driver.interrupt.read());
    EXPECT_THAT(register_checker.breaches, IsEmpty());
    EXPECT_THAT(dma_checker.breaches, IsEmpty());
    EXPECT_EQ(dma_checker.open_transactions(), 0);
    return driver.read(kCyclesLow);
  }
};

TEST_F(Component, KeepsTheProtocolAndComputesRightOnEveryPathThroughIt) {
  const std::vector<std::string> small{"memories.scratchpad.size=2 KiB", "memories.accumulator.size=2 KiB"};
  std::deque<Rig> rigs;
  for (const Result& result : {compiled("systolic-32x32", small), compiled("gemmini", small), compiled("eyeriss"),
                               compiled("systolic-32x32", small, Options().weights("int4").activations("int4"))})
    rigs.emplace_back(sc_core::sc_gen_unique_name("rig"), result);
  for (Rig& rig : rigs) {
    rig.memory.moody = true;
    rig.memory.bytes = rig.workload.seeded_memory();
    rig.infer(kWithData);
    EXPECT_EQ(rig.driver.read(kStatus), kDone);
    EXPECT_GT(rig.dma_checker.transactions, 10);
    EXPECT_LE(rig.memory.longest, 256);
    EXPECT_THAT(rig.accelerator.check(rig.memory.bytes.data()), IsEmpty());
  }
}

TEST_F(Component, ReadsItsDataFromThePlatformsMemory) {
  Rig rig("rig", compiled("systolic-32x32"));
  rig.memory.bytes = rig.workload.seeded_memory();
  for (unsigned char& byte : rig.memory.bytes) byte ^= 1U;
  rig.infer(kWithData);
  EXPECT_THAT(rig.accelerator.check(rig.memory.bytes.data()), testing::Not(IsEmpty()));
}

TEST_F(Component, TakesTheEnginesCyclesUnderAnyClockAndResolution) {
  sc_core::sc_set_time_resolution(10, sc_core::SC_PS);
  const Result result =
      compiled("systolic-32x32", {"clock=400 MHz", "link.latency=100 ns"}, Options().engine("systemc"));
  Rig rig("rig", result, {2.5, SC_NS});
  rig.memory.latency = {100, SC_NS};
  sc_core::sc_start(1, SC_NS);
  const std::uint32_t cycles = rig.infer();
  EXPECT_NEAR(cycles, result.totals().total_cycles, 0.01 * cycles);
  // It started on the next edge.
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_core::sc_time(2.5, SC_NS) * (cycles + 1));
  EXPECT_THAT(rig.workload.warnings(), testing::Contains(testing::HasSubstr("link.latency")));
  rig.memory.latency *= 10;
  EXPECT_GT(rig.infer(), cycles + 2 * 360);
}

TEST_F(Component, LoadsCachedWeightsOnlyInItsFirstRun) {
  const Result result = compiled("systolic-32x32", {"keep_parameters=true"});
  ASSERT_GT(result.totals().cached_parameter_bytes, 0);
  Rig rig("rig", result);
  rig.infer();
  const std::uint64_t first = std::exchange(rig.memory.read_bytes, 0);
  rig.infer();
  EXPECT_GE(first - rig.memory.read_bytes, 0.9 * result.totals().cached_parameter_bytes);
}

TEST_F(Component, RunsACoralWithoutDataOnly) {
  Rig rig("rig", compiled("coral-usb"), {2, SC_NS});
  EXPECT_GT(rig.infer(), 0);
  EXPECT_EQ(rig.driver.read(kStatus), kDone);
  EXPECT_THROW(rig.workload.seeded_memory(), Error);
  EXPECT_EQ(rig.driver.write(kControl, kStart | kWithData), tlm::TLM_COMMAND_ERROR_RESPONSE);
  EXPECT_THROW(rig.accelerator.check(rig.memory.bytes.data()), Error);
}

TEST_F(Component, RefusesWhatItCannotDoAndReportsABusError) {
  Rig rig("rig", compiled("systolic-32x32"));
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
  EXPECT_EQ(rig.driver.write(0x40, 0), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(rig.driver.write(kControl + 1, 0), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(rig.driver.write(kCyclesLow, 0), tlm::TLM_COMMAND_ERROR_RESPONSE);
  EXPECT_EQ(rig.driver.write(kWorkload, 1), tlm::TLM_COMMAND_ERROR_RESPONSE);
  rig.driver.start(0);
  EXPECT_EQ(rig.driver.write(kControl, kStart), tlm::TLM_COMMAND_ERROR_RESPONSE);
  sc_core::sc_start();
  EXPECT_EQ(rig.driver.read(kStatus), kDone | kBusError);
  rig.driver.write(kStatus, kDone);
  sc_core::sc_start();
  EXPECT_FALSE(rig.driver.interrupt.read());
  rig.infer();
  EXPECT_EQ(rig.driver.read(kStatus), kDone);
}

TEST_F(Component, WantsWorkloadsOfOneHardware) {
  const Workload workload(compiled("gemmini"));
  EXPECT_THROW(machine::Device({}), Error);
  EXPECT_THROW(machine::Device({workload, Workload(compiled("nvdla"))}), Error);
  EXPECT_NO_THROW(machine::Device({workload, Workload(compiled("gemmini"))}));
}

TEST_F(Component, TheCheckerFindsACarelessInitiator) {
  Driver careless("careless");
  test::ProtocolChecker checker("checker");
  test::MoodyMemory memory("memory");
  careless.socket.bind(checker.in);
  checker.out.bind(memory.socket);
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
  tlm::tlm_generic_payload payload;
  payload.set_data_length(4);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
  careless.socket->nb_transport_fw(payload, phase, delay);
  EXPECT_THAT(checker.breaches, testing::UnorderedElementsAre("no memory manager", "null data pointer",
                                                              "streaming width of 0", "status not reset"));
}

}  // namespace
}  // namespace ledge
