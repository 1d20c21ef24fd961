// Two accelerators and a camera share one bus and one memory. This prints what each costs the others.
#include <cstdio>
#include <ledge/systemc.hpp>

#include "bus.hpp"
#include "camera.hpp"
#include "driver.hpp"
#include "memory.hpp"

namespace {

using sc_core::SC_NS;

constexpr std::uint64_t kRegionBytes = 16 << 20;  // For each accelerator, and for the camera.

struct Platform : sc_core::sc_module {
  ledge::Workload workload;
  sc_core::sc_time period{2, SC_NS};
  ledge::Accelerator first{"first", {workload}, period};
  ledge::Accelerator second{"second", {workload}, period};
  Driver first_driver{"first_driver"};
  Driver second_driver{"second_driver"};
  Camera camera{"camera", 2 * kRegionBytes, 1.5e9};  // 4K at 60 frames a second, in three bytes a pixel.
  SharedBus bus{"bus", period, 8};                   // 4 GB/s.
  Memory memory{"memory", 3 * kRegionBytes, {80, SC_NS}};
  bool correct = false;

  SC_HAS_PROCESS(Platform);
  Platform(const sc_core::sc_module_name& name, const ledge::Workload& to_run) : sc_module(name), workload(to_run) {
    connect(first, first_driver);
    connect(second, second_driver);
    camera.socket.bind(bus.initiators);
    bus.memory.bind(memory.socket);
    SC_THREAD(run);
  }

  void connect(ledge::Accelerator& accelerator, Driver& driver) {
    driver.socket.bind(accelerator.registers);
    accelerator.interrupt.bind(driver.interrupt);
    accelerator.dma.bind(bus.initiators);
  }

  void run() {
    first_driver.start(0);
    const std::uint64_t alone = first_driver.wait_for_interrupt();
    const auto print = [alone](const char* what, std::uint64_t cycles) {
      std::printf("%-32s %9llu cycles  %.2fx\n", what, static_cast<unsigned long long>(cycles),
                  static_cast<double>(cycles) / static_cast<double>(alone));
    };
    print("one accelerator", alone);
    print("two", run_both(0));
    camera.turn_on();
    print("two and the camera", run_both(0));

    const std::vector<unsigned char> seeded = workload.seeded_memory();
    for (const std::uint64_t base : {std::uint64_t{0}, kRegionBytes})
      std::copy(seeded.begin(), seeded.end(), &memory.bytes[base]);
    print("the same, on data", run_both(ledge::registers::kWithData));
    correct = first.check(memory.bytes.data()).empty() && second.check(&memory.bytes[kRegionBytes]).empty();
    std::puts(correct ? "both results equal the reference" : "a result is wrong");
    sc_core::sc_stop();
  }

  /// Returns the cycles of the slower.
  std::uint64_t run_both(std::uint32_t flags) {
    first_driver.start(0, flags);
    second_driver.start(kRegionBytes, flags);
    const std::uint64_t cycles = first_driver.wait_for_interrupt();
    return std::max(cycles, second_driver.wait_for_interrupt());
  }
};

}  // namespace

int sc_main(int /*argc*/, char* /*argv*/[]) {
  sc_core::sc_set_time_resolution(100, sc_core::SC_PS);
  sc_core::sc_report_handler::set_verbosity_level(sc_core::SC_LOW);
  const ledge::Hardware hardware =
      ledge::Hardware::load("systolic-32x32").with({"clock=500 MHz", "link.bandwidth=4 GB/s"});
  Platform platform("platform", ledge::Workload(ledge::evaluate(ledge::Model::load("small_cnn"), hardware)));
  sc_core::sc_start();
  return platform.correct ? 0 : 1;
}
